"""A driver's course: its past, and several futures that continue it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from landslide_cli.config.data import AMOUNTS
from landslide_cli.methods.series import Array, correlation, delay, fading_mean, last_seen
from landslide_cli.models.drivers import Forcing

# An unknown future is stood in for by this many stretches of the record, from the same season where it has one.
FUTURES = 8
# When the record has fewer years than that, they are used again, each time shifted by this share of a year.
SHIFT = 1 / 36


@dataclass(frozen=True)
class Course:
    past: Array  # (row, time)
    ahead: Array  # (row, future, horizon)

    def apply(self, function: Callable[[Array], Array]) -> "Course":
        return Course(function(self.past), function(self.ahead))

    def __neg__(self) -> "Course":
        return self.apply(np.negative)

    def __sub__(self, other: "Course") -> "Course":
        return Course(self.past - other.past, self.ahead - other.ahead)

    def above(self, threshold: Array | float) -> "Course":
        """How far it is over a threshold, which may differ by row."""
        level = np.reshape(threshold, (-1, 1))
        return Course(np.maximum(self.past - level, 0), np.maximum(self.ahead - level[..., None], 0))

    def earlier(self, steps: int = 1) -> "Course":
        """As it stood some steps before."""
        ahead = delay(self.ahead, steps)
        ahead[..., :steps] = self.past[:, None, -steps:][..., : ahead.shape[-1]]
        return Course(delay(self.past, steps), ahead)

    def change(self) -> "Course":
        return self - self.earlier()

    def faded(self, memory: float) -> "Course":
        """The level of a store that it feeds, and that drains over `memory` steps."""
        if not memory:
            return self
        past = fading_mean(self.past, memory, self.past[:, 0])
        return Course(past, fading_mean(self.ahead, memory, past[:, -1:]))


def course_of(driver: Forcing, season: float, with_given: bool) -> Course:
    """`FUTURES` usual futures; then, `with_given`, the same ones overwritten by what is observed or planned."""
    usual = usual_futures(driver, season)
    if not with_given:
        return Course(driver.past, usual)
    known, given = driver.known[:, None], driver.given[:, None]
    if driver.kind in AMOUNTS:
        told = np.where(known, given, usual)
    else:
        # After its last given value a level goes on from there.
        latest = last_seen(known)
        told = usual + np.take_along_axis(given - usual, np.maximum(latest, 0), axis=-1) * (latest >= 0)
    return Course(driver.past, np.concatenate([usual, told], axis=1))


def analogue_lags(age: Array, season: float) -> Array:
    """By (row, future): how many steps ago each stand-in for the future began."""
    futures = np.arange(FUTURES)
    spread_out = np.ceil(age[:, None] * (futures + 1) / FUTURES)
    years = np.floor(age / (season or np.inf))[:, None]
    rounds, year = np.divmod(futures, np.maximum(years, 1))
    shift = np.ceil(rounds / 2) * (-1) ** rounds * SHIFT
    lags = np.where(years > 0, np.rint((year + 1 + shift) * season), spread_out)
    return np.clip(lags, 1, np.maximum(age, 1)[:, None]).astype(int)


def usual_futures(driver: Forcing, season: float) -> Array:
    """By (row, future, horizon). A stretch that runs into the origin starts again."""
    past, steps = driver.past, np.arange(driver.usual.shape[1])
    origin, rows = past.shape[1] - 1, np.arange(len(past))[:, None, None]
    age = origin - driver.present.argmax(axis=1)
    lags = analogue_lags(age, season)[..., None]
    stretches = past[rows, origin - lags + 1 + steps % lags]
    if driver.kind in AMOUNTS:
        return stretches
    # A level starts from where it stands, and forgets how that differs from the earlier year.
    difference = past[:, -1, None, None] - past[rows, origin - lags]
    shifted = stretches + difference * persistence(driver, age, season)[:, None, None] ** (steps + 1)
    # What is usual has happened before. Past the record's range, the law could only guess.
    return np.clip(shifted, past.min(axis=1)[:, None, None], past.max(axis=1)[:, None, None])


def persistence(driver: Forcing, age: Array, season: float) -> Array:
    """By row: the share of a level's difference from the year before that is left a step later."""
    year, lag = round(season), max(round(SHIFT * season), 1)
    two_years = (age >= 1.25 * year)[:, None] & bool(year)
    unusual = driver.past - delay(driver.past, year) * two_years
    measured = driver.present & delay(driver.present, lag) & (delay(driver.present, year + lag) | ~two_years)
    return np.clip(correlation(delay(unusual, lag)[:, None], unusual, measured)[:, 0], 0, 1) ** (1 / lag)
