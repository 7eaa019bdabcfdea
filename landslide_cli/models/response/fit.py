"""Finds a slope's law in its record.

A first fit, with a guess at the noise, shows how fast the slope should have moved and what is left over. If the
slope's answer to its drivers has drifted, the past is put on today's footing. The noise is then estimated from what is
still left, and the terms are chosen again with it. `methods.kalman` has the model of the noise.
"""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from landslide_cli.methods.kalman import Filtered, Intervals, Noise, likeliest_noise, run_filter
from landslide_cli.methods.regression import Regression
from landslide_cli.methods.series import Array, fading_mean, ratio
from landslide_cli.models.drivers import Forcing
from landslide_cli.models.history import History
from landslide_cli.models.response.choice import choose_terms, first_gains, gain_priors
from landslide_cli.models.response.courses import course_of
from landslide_cli.models.response.drift import EPISODES, Drift, find_drift, scaled
from landslide_cli.models.response.pooling import Pooling
from landslide_cli.models.response.terms import (
    TERMS_BY_KIND,
    Effect,
    Term,
    Terms,
    calendar_terms,
    irreversible,
    memories_for,
    pushing,
)

# The calendar is tried once the record has come round to the same season for a while.
FEWEST_SEASONS = 1.25
# The pace of a slope at rest, against its mean: it still wanders a little.
RESTING_PACE = 0.25
# Movement this many times faster than the law expects is a surge, and sets the pace itself.
SURGE = 3.0
# The noises tried, from GNSS that hardly moves in a step to an extensometer that races.
ANOMALIES = 0.004 * 5.0 ** np.arange(7)
JERKS = (0.15, 1.5)  # against the anomaly
SHORTEST_MEMORY = 2.5


class Pace(NamedTuple):
    """What sets the pace at which the anomaly acts. All but the gains are by (row, 1)."""

    gains: Array  # (row, term): the first fit's, less what is reversible
    mean_speed: Array  # the speed that counts as a pace of one
    at_origin: Array
    surge: Array  # the least speed that the present movement gives it


@dataclass(frozen=True)
class Law:
    """Everything is in units of `History.position` and steps."""

    terms: list[Term]
    pooling: Pooling
    past: Array  # (row, term, interval): each term's velocity, if today's gain is one
    ahead: Array  # (row, term, future, horizon): the usual futures, then the given ones if there are any
    regression: Regression  # the gains are today's
    drift: Drift
    noise: Noise
    pace: Pace
    filtered: Filtered  # of each term and, last, of the readings
    at_origin: Array  # (row, term + 1): where each term and the readings stand, from the datum of `filtered`

    @property
    def gains(self) -> Array:
        return self.regression.gains

    @property
    def drivers(self) -> Array:
        return np.array([term.driver for term in self.terms])

    def misfit(self, columns: Array) -> Array:
        """The readings less the law, from (..., row, term + 1) values of each."""
        return misfit(columns, self.gains)


def misfit(columns: Array, gains: Array) -> Array:
    return columns[..., -1] - np.vecdot(columns[..., :-1], gains)


def velocity_of(past: Array, gains: Array) -> Array:
    return np.einsum("rk,rki->ri", gains, past)


def pace_of(speed: Array, mean_speed: Array) -> Array:
    return RESTING_PACE + (1 - RESTING_PACE) * ratio(np.abs(speed), mean_speed, 1)


def all_terms(history: History, drivers: list[Forcing]) -> Terms:
    """Every term that could matter, with its velocity in the past and in each future."""
    length, season = history.readings.shape[1], history.step.season
    with_given = any(driver.known.any() for driver in drivers)
    yield from calendar_terms(length, history.horizon, season)
    for index, driver in enumerate(drivers):
        own = TERMS_BY_KIND[driver.kind](course_of(driver, season, with_given), driver.present, memories_for(length))
        yield from ((term._replace(driver=index), course) for term, course in own)


def pool_terms(history: History, drivers: list[Forcing], pooling: Pooling) -> tuple[list[Term], Array, Array, Array]:
    """The terms; their `Law.past` and `Law.ahead`; and their positions, and last the readings', by interval."""
    terms, totals, unseen, futures = [], [], [], []
    for term, course in all_terms(history, drivers):
        terms.append(term)
        totals.append(pooling.totals(course.past))
        unseen.append(pooling.unseen(course.past))
        futures.append(course.ahead)
    moved = np.stack(np.broadcast_arrays(*totals, pooling.totals(history.change)))
    ahead = np.stack(np.broadcast_arrays(*futures, np.empty((len(history), 1, 1)))[:-1], axis=1)
    positions = pooling.positions(moved, [*unseen, pooling.unseen(history.change)])
    past = (moved[:-1] * (pooling.after_datum / pooling.widths)).transpose(1, 0, 2)
    seasonal = np.array([term.effect in (Effect.SEASONAL_STEP, Effect.SEASONAL_CYCLE) for term in terms])
    rows, columns = np.ix_(history.age < FEWEST_SEASONS * history.step.season, seasonal)
    past[rows, columns] = ahead[rows, columns] = positions[:, rows, columns] = 0
    return terms, past, ahead, positions


def noise_candidates(length: int) -> Noise:
    memories = np.geomspace(SHORTEST_MEMORY, length / 4, 3)
    anomaly, jerk, memory = np.array(list(product(ANOMALIES, JERKS, memories))).T[:, None]
    return Noise(anomaly, anomaly * jerk, memory)


def measured_speed(history: History, memory: float) -> Array:
    """Smoothed both ways, within the record that the origin knows."""
    forwards = fading_mean(history.change, memory, np.zeros(len(history)))
    return np.abs(fading_mean(forwards[:, ::-1], memory, forwards[:, -1])[:, ::-1])


def expected_pace(pooling: Pooling, past: Array, gains: Array, measured: Array) -> tuple[Intervals, Pace]:
    """By a first fit's irreversible `gains`, unless the `measured` speed is a surge."""
    speed = np.abs(velocity_of(past, gains))
    mean_speed = pooling.mean(np.maximum(speed, measured))
    pace = pace_of(np.maximum(speed, measured / SURGE), mean_speed)
    return pooling.intervals(pace), Pace(gains, mean_speed, pace[:, -1:], measured[:, -1:] / SURGE)


def bring_up_to_date(
    history: History, pooling: Pooling, terms: list[Term], past: Array, positions: Array, gains: Array, measured: Array
) -> Drift:
    """Rescale the pushing terms' `past`, `positions` and `gains` in place, so that the gains are today's."""
    drift = Drift(np.ones_like(measured), np.ones((len(history), 1)), *np.zeros((2, len(history), 1)))
    pushes = pushing(terms)
    rows = np.flatnonzero(gains[:, pushes].any(axis=1))
    if not len(rows):
        return drift
    intervals, pace = expected_pace(pooling, past, gains * irreversible(terms), measured)
    own = positions[:, rows]
    creep, answer = own[..., 0] * pace.mean_speed[rows, 0], np.vecdot(own[..., :-1], gains[rows] * pushes)
    ago = pooling.share_ago(history.age[rows])
    for whole, part in zip(drift, find_drift(creep, answer, misfit(own, gains[rows]), ago, intervals.of_rows(rows))):
        whole[rows] = part

    gains[:, :1] += drift.more_creep * pace.mean_speed
    gains[:, pushes] *= drift.today
    rows, columns = np.ix_((drift.earlier != 1).any(axis=1), np.flatnonzero(pushes))
    past[rows, columns] *= drift.earlier[rows]
    positions[:, rows, columns] = scaled(positions[:, rows, columns], np.moveaxis(drift.earlier[rows, 1:], -1, 0))
    return drift


def fit_law(history: History, drivers: list[Forcing]) -> Law:
    pooling = Pooling(history.seen)
    terms, past, ahead, positions = pool_terms(history, drivers, pooling)
    priors = gain_priors(history, np.einsum("rki,rki,i->rk", past, past, pooling.widths.astype(float)))

    # Until there is a law, the measured speed keeps one huge step from setting every gain.
    measured = pooling.speeds(measured_speed(history, pooling.block))
    intervals = pooling.intervals(np.sqrt(pace_of(measured, pooling.mean(measured))))
    surprises = run_filter(positions, intervals, EPISODES).surprises
    gains = first_gains(terms, surprises, intervals.read, priors, pooling.share_ago(history.age))
    drift = bring_up_to_date(history, pooling, terms, past, positions, gains, measured)

    intervals, pace = expected_pace(pooling, past, gains * irreversible(terms), measured)
    candidates = noise_candidates(history.readings.shape[1])
    noise = likeliest_noise(misfit(positions, gains)[..., None], intervals, candidates)
    filtered = run_filter(positions, intervals, noise)
    left = misfit(filtered.surprises, gains)
    regression = choose_terms(terms, filtered.surprises, left, intervals.read, priors, chosen_before=gains != 0)
    return Law(terms, pooling, past, ahead, regression, drift, noise, pace, filtered, positions[-1])
