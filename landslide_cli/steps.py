"""The time step of a site, and the spans that follow from it."""

import re
from dataclasses import dataclass

YEAR_DAYS = 365.25
DAY_SECONDS = 86_400
SECONDS = {"second": 1, "minute": 60, "hour": 3_600, "day": DAY_SECONDS, "week": 7 * DAY_SECONDS}
MONTHS = {"month": 1, "quarter": 3, "year": 12}


@dataclass(frozen=True)
class Step:
    """A count of calendar months, or a fixed span.

    >>> Step.parse("11 days").days, Step.parse("month").season
    (11.0, 12.0)
    """

    count: int
    unit: str

    @classmethod
    def parse(cls, text: str) -> "Step":
        found = re.fullmatch(r"\s*(\d{1,6})?\s*([a-z]+?)s?\s*", text.lower())
        if not found or found[2] not in SECONDS | MONTHS or int(found[1] or 1) == 0:
            raise ValueError(
                f"{text!r} is not a span of time; write month, week, day, hour or a count such as '11 days'"
            )
        return cls(int(found[1] or 1), found[2])

    def __str__(self) -> str:
        return self.unit if self.count == 1 else self.span(1)

    def span(self, steps: int) -> str:
        total = steps * self.count
        return f"{total} {self.unit}{'' if total == 1 else 's'}"

    @property
    def months(self) -> int:
        """Calendar months in a step; zero for a fixed span."""
        return self.count * MONTHS.get(self.unit, 0)

    @property
    def days(self) -> float:
        return self.months * YEAR_DAYS / 12 or self.count * SECONDS[self.unit] / DAY_SECONDS

    @property
    def season(self) -> float:
        """Steps in the cycle a slope repeats: a year or, for steps under a day, a day. Zero if none can be seen."""
        steps = (YEAR_DAYS if self.days >= 1 else 1) / self.days
        return round(steps, 9) if 2 <= steps <= 366 else 0.0

    @property
    def context(self) -> int:
        """How many steps a model looks back: six years, within 144 steps and three years of days."""
        return int(min(max(6 * YEAR_DAYS / self.days, 144), 1_120 if self.days >= 1 else 720))
