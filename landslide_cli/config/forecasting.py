"""Settings of backtests, scenarios and outputs."""

from typing import Literal, Self

from pydantic import Field, model_validator

from landslide_cli.config.base import File, Moment, Section


class Backtest(Section):
    start: Moment | None = None
    every: int | None = Field(None, ge=1)


class Scenario(Section):
    """Future drivers. The sources combine: a file overrides a year, and `scale` multiplies the result."""

    file: File | None = None
    year: Literal["wet", "dry"] | int | None = None
    scale: dict[str, float] = Field(default_factory=dict)

    @model_validator(mode="after")
    def says_something(self) -> Self:
        if self.file is None and self.year is None and not self.scale:
            raise ValueError("a scenario needs a file, a year or a scale, such as {scale: {rain: 1.5}}")
        if any(factor < 0 for factor in self.scale.values()):
            raise ValueError("a scale cannot be negative")
        return self


class Output(Section):
    tables: Literal["csv", "parquet"] = "csv"
    figures: Literal["png", "svg", "pdf"] = "png"
    # How many points get figures of their own, the most urgent first.
    plotted_points: int = Field(12, ge=0, le=200)
