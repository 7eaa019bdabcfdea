"""Keeps a forecast from contradicting the warning: a slope that is running away neither brakes nor comes back."""

import numpy as np

from landslide_cli.methods.motion import Motion, motion
from landslide_cli.methods.rise import RUNAWAY_ODDS
from landslide_cli.methods.series import Array
from landslide_cli.models.contract import HI80, MEDIAN
from landslide_cli.models.history import History

# On simulated slopes, those that just reach the odds for red hardly keep their speed, and those at twice the odds
# keep their growth too.
SURE_ODDS = 8.5
# Voight's law ends at an endless speed, which forecasts nothing. Speed is held once it has grown by one of these
# factors: the first, for the median, is what half of those simulated slopes reach. The second is for the band.
USUAL_GROWTH, FEARED_GROWTH = 2.0, 3.0
# A point that runs away was at its furthest within so many steps. Testing that first spares most of a tile the fit.
LATEST_STEPS = 3
# Speed is summed over so many parts of each step.
PARTS = 8


def without_braking(history: History, quantiles: Array, driver_effect: Array) -> Array:
    """Raise the (row, horizon, quantile) forecast, in mm, of each row whose acceleration feeds itself.

    The 80% band reaches the path that the warning's own fit leads to. Once the point could be red, the median keeps at
    least the present speed.
    `driver_effect` is what given drivers add to the movement, in mm by (row, horizon). They still add it.
    """
    rows = np.flatnonzero(is_at_its_furthest(history))
    if not len(rows):
        return quantiles
    readings = np.where(history.seen[rows], history.millimetres[rows], np.nan)
    found = motion(np.arange(readings.shape[1]) * history.step.days, readings)
    rows, found = rows[found.feeding], found[found.feeding]
    last, onward = history.readings[rows, -1, None, None], np.sign(found.velocity)[:, None, None]

    moved = np.sort((quantiles[rows] - last) * onward, axis=-1)
    pushed = np.maximum(driver_effect[rows] * onward[..., 0], 0)
    belief = np.clip((found.odds - RUNAWAY_ODDS) / (SURE_ODDS - RUNAWAY_ODDS), 0, 1)
    expected = travel(found, belief, USUAL_GROWTH, history) + pushed
    feared = travel(found, np.ones(len(rows)), FEARED_GROWTH, history) + pushed
    # Most rises that are not yet red are a season's step or a push, and fade.
    moved[..., MEDIAN:] += (np.maximum(expected - moved[..., MEDIAN], 0) * found.runaway[:, None])[..., None]
    moved[..., HI80:] += np.maximum(feared - moved[..., HI80], 0)[..., None]
    raised = quantiles.copy()
    raised[rows] = np.sort(last + onward * np.maximum(moved, 0), axis=-1)
    return raised


def is_at_its_furthest(history: History) -> Array:
    """In either direction, over the last half of the view: an older excursion must not hide a new one."""
    recent = history.millimetres[:, -history.readings.shape[1] // 2 :]
    latest = recent.shape[1] - LATEST_STEPS
    return (recent.argmax(axis=1) >= latest) | (recent.argmin(axis=1) >= latest)


def travel(found: Motion, belief: Array, most_growth: float, history: History) -> Array:
    """Millimetres onward by (row, horizon), if a share `belief` of the fitted growth of speed goes on."""
    days = (np.arange(history.horizon * PARTS) + 0.5) * history.step.days / PARTS
    # The measured speed is that of the middle of its window, and has grown since.
    since = -log_growth(found, -found.velocity_age[:, None])
    later = np.minimum(log_growth(found, days), np.log(most_growth))
    speed = np.abs(found.velocity)[:, None] * np.exp(belief[:, None] * (since + later))
    return np.cumsum(speed, axis=1)[:, PARTS - 1 :: PARTS] * history.step.days / PARTS


def log_growth(found: Motion, days: Array) -> Array:
    """Of speed, from the last reading to some days after it, by Voight's law, of which even doubling is the limit."""
    rate, inverse_power = np.maximum(found.growth_rate, 0)[:, None], found.shortening[:, None] / np.log(2) + 1e-6
    share_left = np.maximum(1 - rate * inverse_power * days, 1e-9)
    return -np.log(share_left) / inverse_power


def without_retreat(history: History, quantiles: Array) -> Array:
    """Keep the bands from reaching upslope while each step is longer than the furthest the point has ever come back."""
    position = history.position
    retreat = (np.maximum.accumulate(position, axis=1) - position).max(axis=1)
    racing = history.change[:, -2:].min(axis=1) > retreat
    last, onward = history.readings[:, -1, None, None], np.sign(history.unit)[:, None, None]
    moved = (quantiles - last) * onward
    return np.where(racing[:, None, None] & (moved < 0) & (moved[..., MEDIAN, None] >= 0), last, quantiles)
