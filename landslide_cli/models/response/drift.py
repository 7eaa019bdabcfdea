"""How a slope's answer to its drivers has grown or faded over the record. A forecast needs today's, not the mean."""

from typing import NamedTuple

import numpy as np

from landslide_cli.methods.kalman import Intervals, Noise, run_filter
from landslide_cli.methods.regression import fit_by_evidence, robust_table
from landslide_cli.methods.series import Array, ratio

# The answer may have changed within any of so many equal parts of the record, but for the latest: one odd episode is
# the anomaly's to explain, not a new law.
PARTS = 6
# A change that gathers pace made most of its way in this share of the record.
LATELY = 1 / 3
# The prior odds on each change, and its likely size as a share of the first fit's answer.
CHANGE_ODDS, CHANGE_SIZE = 0.2, 1.0
# Creep and today's answer are always in the fit, with a loose prior.
CERTAIN, LOOSE = 50.0, 3.0
# The answer is taken to have stayed between these shares of the first fit's.
WEAKEST, STRONGEST = 0.15, 6.0
# Episodes differ by about a quarter with no change in the law. A noise fitted to the record would hide the drift.
EPISODES = Noise(anomaly=np.full((1, 1), 0.25), jerk=np.full((1, 1), 0.5), memory=np.full((1, 1), 10.0))


class Drift(NamedTuple):
    earlier: Array  # (row, interval): the answer then, as a share of today's
    today: Array  # (row, 1): today's answer, as a share of the first fit's
    doubt: Array  # (row, 1): the standard error of how far today's answer is from the record's mean, as a share of it
    more_creep: Array  # (row, 1): what the first fit's creep lacked, as a share of the slope's mean speed


def shapes_of_change(ago: Array) -> Array:
    """Ways in which the past may differ from today, on a last axis. `ago` is 0 at the origin and 1 at the start."""
    within_a_part = [np.clip(ago * PARTS - part, 0, 1) for part in range(1, PARTS)]
    even, dying_away, gathering_pace = ago, ago**1.5, 1 - np.exp(-ago / LATELY)
    return np.stack([*within_a_part, even, dying_away, gathering_pace], axis=-1)


def scaled(positions: Array, shares: Array) -> Array:
    """Positions by (interval, ...), had the movement in each interval been `shares` of what it was."""
    return np.cumsum(np.diff(positions, axis=0, prepend=0) * shares, axis=0)


def find_drift(creep: Array, answer: Array, left: Array, ago: Array, intervals: Intervals) -> Drift:
    """`creep`, the first fit's `answer` to its drivers and what it `left` are positions by (interval, row).

    `creep` is at the slope's mean speed, and `ago` is by (row, interval), the datum's included.
    """
    shapes = shapes_of_change(ago)
    changes = scaled(answer[..., None], shapes[:, 1:].transpose(1, 0, 2))
    surprises = run_filter(np.dstack([creep, answer, changes, left]), intervals, EPISODES).surprises
    sizes = np.array([LOOSE, LOOSE, *[CHANGE_SIZE] * shapes.shape[-1]])
    log_odds = np.array([CERTAIN, CERTAIN, *[np.log(CHANGE_ODDS)] * shapes.shape[-1]])
    left = surprises[..., -1].copy()
    surprises[..., -1] += surprises[..., 1]
    # At first the drift itself looks like outliers, so the weights are set again once it is fitted.
    for _ in range(2):
        table, variance = robust_table(surprises, left, intervals.read)
        fit = fit_by_evidence(table, intervals.read, variance[:, None] / sizes**2, log_odds, np.zeros(len(sizes), bool))
        left = surprises[..., -1] - np.vecdot(surprises[..., :-1], fit.gains)

    answers = np.clip(fit.gains[:, 1:2] + np.vecdot(shapes, fit.gains[:, None, 2:]), WEAKEST, STRONGEST)
    today = answers[:, -1:]
    evidence = table[..., 1:2] ** 2
    mean_shapes = ratio((shapes[:, 1:] * evidence).sum(axis=1), evidence.sum(axis=1))
    doubt = np.sqrt(fit.variance_of(np.pad(mean_shapes, ((0, 0), (2, 0)))[:, None])) / today
    return Drift(answers / today, today, np.minimum(doubt, 1), fit.gains[:, :1])
