"""Inverse velocity: where an acceleration began, and when it would end in failure.

Fukuzono's straight line is one case of 1/v = c (time left) ** curvature. Real slopes curve either way, so the fit is
made for every window and time left, with curvature drawn towards the usual one. Their spread is the failure window.
"""

from typing import NamedTuple

import numpy as np

from landslide_cli.methods.series import Array
from landslide_cli.warning.velocity import Profile

# Velocity flutters by at least this share about any law, whatever the instrument.
FLUTTER = 0.06
# Inverse velocity is more often convex than concave. The spread is that of the curvature's logarithm.
USUAL_CURVATURE, CURVATURE_SPREAD = 1.2, 0.22
# Times left that are tried, in multiples of the age of the newest velocity.
TIMES_LEFT = 0.12 * 1.5 ** np.arange(28)
FEWEST_VELOCITIES, FITTED_GROWTH, YOUNG_GROWTH = 4, 5, 10
QUANTILES = (0.05, 0.5, 0.95)


class Fit(NamedTuple):
    """Times are days from the node."""

    left: Array
    earliest: Array
    latest: Array
    curvature: Array
    fitted: Array  # speed at the node


def fit_failure(profile: Profile, onset: Array, growth: Array) -> Fit:
    """Fit the windows from the present back to the `onset` block, and to each block from two thirds of the way."""
    # The early, slow part of an acceleration follows other laws, and says little about its end.
    slow = profile.speed < profile.speed[:, :1] / FITTED_GROWTH
    onset = np.maximum(np.where(slow.any(axis=1), np.minimum(slow.argmax(axis=1), onset), onset), FEWEST_VELOCITIES - 1)
    speed, error, age = (each[:, : onset.max() + 1] for each in profile[:3])
    known = ~np.isnan(speed)
    speed, age = np.where(known, np.maximum(speed, error), 1), np.where(known, age, 1)
    weight = np.where(known, 1 / ((error / speed) ** 2 + FLUTTER**2), 0)[:, None]
    left = TIMES_LEFT * age[:, :1]
    # By (node, time left, window): weighted regressions of log inverse velocity on log time left.
    x = np.log((left[..., None] + age[:, None]) / (left[..., None] + age[:, None, :1]))
    y = np.log(speed[:, :1] / speed)[:, None]
    total, sx, sy, sxx, sxy, syy = (np.cumsum(weight * each, axis=-1) for each in (1, x, y, x * x, x * y, y * y))
    sxx, sxy, syy = sxx - sx * sx / total + 1e-12, sxy - sx * sy / total, syy - sy * sy / total
    free = np.clip(sxy / sxx, 0.3, 30)
    rows, blocks = np.arange(len(speed)), np.arange(speed.shape[1])
    scatter = (syy - 2 * free * sxy + free**2 * sxx).min(axis=1) / np.maximum(blocks - 1, 1)
    # Neighbouring velocities share their readings and their weather, so each counts for less than one.
    trust = 1 / (2 * np.maximum(scatter, 0.5))[:, None]
    # The best curvature under a normal prior on its logarithm, to first order.
    curvature = USUAL_CURVATURE * (free / USUAL_CURVATURE) ** (1 - 1 / (1 + trust * sxx * free * CURVATURE_SPREAD**2))
    cost = (
        trust * (syy - 2 * curvature * sxy + curvature**2 * sxx)
        + (np.log(curvature / USUAL_CURVATURE) / CURVATURE_SPREAD) ** 2
    )

    windows = (blocks <= onset[:, None]) & (blocks >= np.maximum(onset[:, None] * 2 // 3, 2))
    # Beforehand, no time left is likelier than another, up to the time that a velocity spans.
    belief = np.exp((cost.min(axis=1, keepdims=True) - cost) / 2) * np.minimum(TIMES_LEFT, 1)[:, None]
    belief = (belief / belief.sum(axis=1, keepdims=True) * windows[:, None]).sum(axis=-1)
    earliest, middle, latest = (age[:, 0] * quantile(belief, level) for level in QUANTILES)
    at = rows, np.abs(np.log(left / middle[:, None])).argmin(axis=1), onset
    newest = speed[:, 0] * np.exp((curvature[at] * sx[at] - sy[rows, 0, onset]) / total[rows, 0, onset])
    # An acceleration that has not grown much yet may be a passing burst on a slower one.
    latest *= 1 + YOUNG_GROWTH / growth
    return Fit(middle, earliest, latest, curvature[at], newest * (1 + age[:, 0] / middle) ** curvature[at])


def quantile(belief: Array, level: float) -> Array:
    """Of `TIMES_LEFT`, each of which stands for the stretch around it."""
    passed = np.cumsum(belief, axis=1)
    wanted = level * passed[:, -1]
    at = np.arange(len(belief)), (passed >= wanted[:, None]).argmax(axis=1)
    return TIMES_LEFT[at[1]] * (TIMES_LEFT[1] / TIMES_LEFT[0]) ** (0.5 - (passed[at] - wanted) / belief[at])
