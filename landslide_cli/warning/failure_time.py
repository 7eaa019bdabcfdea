"""Inverse velocity: where an acceleration began, and when it would end in failure.

Fukuzono's straight line is one case of 1/v = c (time left) ** curvature. Real slopes curve either way, so the fit is
made for every window and time left, with curvature drawn towards one. Their spread is the failure window.
"""

from typing import NamedTuple

import numpy as np

from landslide_cli.methods.series import Array
from landslide_cli.warning.velocity import Profile

# Velocity flutters by this share about any law, whatever the instrument.
FLUTTER = 0.15
CURVATURE_SPREAD = 0.35
# Times left that are tried, in multiples of the age of the newest velocity.
TIMES_LEFT = 0.12 * 1.5 ** np.arange(28)
FEWEST_VELOCITIES, WORST_MISFIT, WINDOW_TAIL = 4, 2.0, 0.04
STAGE = 1.3


class Fit(NamedTuple):
    """Of the longest window that an acceleration describes. Times are days from the node."""

    growth: Array  # present speed over that at the onset; one where nothing fits
    onset: Array
    last_block: Array
    left: Array
    earliest: Array
    latest: Array
    curvature: Array
    speed: Array  # fitted, at the newest velocity
    misfit: Array


def stages(profile: Profile, last_block: Array) -> Array:
    """How many times speed has clearly stepped up since the onset. One jump, however large, is one stage."""
    speed, error = profile.speed[:, 0], profile.error[:, 0]
    count = np.zeros(len(speed), int)
    for block in range(1, int(last_block.max(initial=0)) + 1):
        earlier, its_error = profile.speed[:, block], profile.error[:, block]
        lower = (speed > STAGE * earlier) & (speed - earlier > 1.5 * np.hypot(error, its_error))
        lower &= (block <= last_block) & (speed > 3 * error)
        count += lower
        speed, error = np.where(lower, earlier, speed), np.where(lower, its_error, error)
    return count


def fit_failure(profile: Profile) -> Fit:
    known = ~np.isnan(profile.speed)
    speed = np.where(known, np.maximum(profile.speed, profile.error), 1)
    age = np.where(known, profile.age, 1)
    weight = np.where(known, 1 / ((profile.error / speed) ** 2 + FLUTTER**2), 0)[:, None]
    left = TIMES_LEFT * age[:, :1]
    # By (node, time left, window): weighted regressions of log inverse velocity on log time left.
    x = np.log((left[..., None] + age[:, None]) / (left[..., None] + age[:, None, :1]))
    y = np.log(speed[:, :1] / speed)[:, None]
    total, sx, sy, sxx, sxy, syy = (np.cumsum(weight * each, axis=-1) for each in (1, x, y, x * x, x * y, y * y))
    sxx, sxy, syy = sxx - sx * sx / total + 1e-12, sxy - sx * sy / total, syy - sy * sy / total
    # The best curvature under a normal prior on its logarithm, to first order.
    free = np.clip(sxy / sxx, 0.5, 30)
    certainty = sxx * free
    curvature = free ** (certainty / (certainty + CURVATURE_SPREAD**-2))
    misfit = syy - 2 * curvature * sxy + curvature**2 * sxx
    cost = misfit + (np.log(curvature) / CURVATURE_SPREAD) ** 2

    rows, blocks = np.arange(len(speed)), np.arange(speed.shape[1])
    scatter = (syy - 2 * free * sxy + free**2 * sxx).min(axis=1) / np.maximum(blocks - 1, 1)
    # Windows that reach into steady creep fit worse with each block: the onset is where that starts to cost.
    merit = np.where(
        known & (blocks >= FEWEST_VELOCITIES - 1), (syy[:, 0] > 0) * 3.0 * blocks - cost.min(axis=1), -np.inf
    )
    last = np.where(scatter <= WORST_MISFIT, merit, -np.inf).argmax(axis=1)
    fits = last > 0

    windows = (blocks <= last[:, None]) & (blocks >= np.maximum(last[:, None] * 0.6, 2).astype(int)) | ~fits[:, None]
    # Neighbouring velocities share their readings and their weather, so each counts for less than one.
    belief = np.exp((cost.min(axis=1, keepdims=True) - cost) / (3 * np.maximum(scatter, 1))[:, None])
    belief = (belief / belief.sum(axis=1, keepdims=True) * windows[:, None]).sum(axis=-1)
    earliest, middle, latest = (age[:, 0] * quantile(belief, level) for level in (WINDOW_TAIL, 0.5, 1 - WINDOW_TAIL))
    at = rows, np.abs(np.log(left / middle[:, None])).argmin(axis=1), last
    newest = speed[:, 0] * np.exp((curvature[at] * sx[at] - sy[rows, 0, last]) / total[rows, 0, last])
    growth = np.minimum(np.exp(curvature[at] * x[at]), speed[:, 0] / speed[rows, last])
    return Fit(
        np.where(fits, growth, 1),
        age[rows, last],
        last,
        middle,
        earliest,
        latest,
        curvature[at],
        newest,
        scatter[rows, last],
    )


def quantile(belief: Array, level: float) -> Array:
    """Of `TIMES_LEFT`, each of which stands for the stretch around it."""
    passed = np.cumsum(belief, axis=1)
    wanted = level * passed[:, -1]
    at = np.arange(len(belief)), (passed >= wanted[:, None]).argmax(axis=1)
    return TIMES_LEFT[at[1]] * (TIMES_LEFT[1] / TIMES_LEFT[0]) ** (0.5 - (passed[at] - wanted) / belief[at])
