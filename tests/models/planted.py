"""Slopes whose law is known, as the histories that models are given."""

import numpy as np
from scipy.signal import lfilter

from landslide_cli.models.history import History
from landslide_cli.models.neighbours import SPAN
from landslide_cli.steps import Step

HORIZON = 14


def history(readings, step="day", horizon=HORIZON, **drivers):
    """One row for each future. A driver is given as its kind, with (past, future, future, ...)."""
    step = Step.parse(step)
    rows = max((len(series) - 1 for series in drivers.values()), default=1)

    def in_view(values):
        return np.tile(np.concatenate([np.full(step.context, np.nan), values])[-step.context :], (rows, 1))

    pasts, futures = np.empty((rows, len(drivers), step.context)), np.empty((rows, len(drivers), horizon))
    for index, (past, *ahead) in enumerate(drivers.values()):
        pasts[:, index], futures[:, index] = in_view(past), ahead
    return History(step, in_view(readings), pasts, futures, tuple(drivers), np.full((rows, SPAN), np.nan))


def stored(values, days):
    return lfilter([1 - np.exp(-1 / days)], [1, -np.exp(-1 / days)], values)


def falls(level):
    return np.maximum(-np.diff(level, prepend=level[0]), 0)


def worked_level(random):
    """Three years of drawdowns and refills on no calendar, ending full."""
    days = np.cumsum(random.integers(15, 70, 24))
    level = np.interp(np.arange(days[-1]), days, np.where(np.arange(24) % 4 == 1, random.uniform(150, 168, 24), 175))
    return np.append(level, [175.0] * 20)


def drawdown_slope(random):
    futures = np.full(HORIZON, 175.0), 175 - 0.5 * np.arange(1, HORIZON + 1)
    return "reservoir", lambda level: 0.2 + 5 * stored(falls(level), 3), worked_level(random), futures, 0.8


def rain_slope(random):
    rain = np.append(random.exponential(11, 1000) * (random.random(1000) < 0.25), np.zeros(15))
    futures = np.zeros(HORIZON), np.append([35.0] * 3, np.zeros(HORIZON - 3))
    return "rain", lambda rain: 0.15 + np.maximum(stored(rain, 7) - 4, 0), rain, futures, 0.8


def critical_rate_slope(random):
    kind, _, level, futures, noise = drawdown_slope(random)
    return kind, lambda level: 0.1 + 9 * stored(np.maximum(falls(level) - 0.25, 0), 5), level, futures, noise


def cloudburst_slope(random):
    kind, _, rain, futures, noise = rain_slope(random)
    return kind, lambda rain: 0.1 + stored(np.maximum(rain - 18, 0), 6), rain, futures, noise


def earthflow(random):
    """It moves only on the wettest 3% of days, and the storm brings the ground nearly to the wettest on record."""
    kind, _, rain, (dry, _), noise = rain_slope(random)
    usual, wettest = np.quantile(stored(rain, 9), [0.97, 1])
    storm = np.append([0.9 * wettest / (1 - np.exp(-3 / 9))] * 3, dry[3:])
    return kind, lambda rain: 0.02 + 8 * np.maximum(stored(rain, 9) - usual, 0), rain, (dry, storm), noise


def late_slope(random):
    kind, _, level, futures, noise = drawdown_slope(random)
    return kind, lambda level: 0.2 + 5 * np.pad(stored(falls(level), 2), (5, 0))[:-5], level, futures, noise


def saturating_slope(random):
    kind, _, rain, futures, noise = rain_slope(random)
    return kind, lambda rain: 0.1 + np.minimum(stored(rain, 5), 4), rain, futures, noise


def drifting_slope(gain):
    """A drawdown slope whose answer is `gain` of the share of its record that has gone by."""

    def slope(random):
        kind, _, level, futures, noise = drawdown_slope(random)
        gains = gain(np.linspace(0, 1, len(level) + HORIZON))
        return kind, lambda level: 0.2 + 5 * gains * stored(falls(level), 3), level, futures, noise

    return slope


def cold_crack(random):
    warmth = 10 + 8 * np.cos(np.arange(800) / 58.13) + stored(random.normal(0, 9, 800), 4)
    futures = warmth[-1] + np.linspace(1, 4, HORIZON), warmth[-1] - np.linspace(1, 9, HORIZON)
    return "temperature", lambda warmth: 0.01 - 0.3 * np.diff(warmth, prepend=warmth[0]), warmth, futures, 0.1


def share_of_true_effect(model, slope, seed):
    """The forecast difference between a slope's two futures, over the true one."""
    random = np.random.default_rng(seed)
    kind, velocity, past, futures, noise = slope(random)
    first, second = (np.cumsum(velocity(np.append(past, future))) for future in futures)
    readings = first[: len(past)] + random.normal(0, noise, len(past))
    medians = model.forecast(history(readings, **{kind: (past, *futures)})).quantiles[:, -1, 2]
    return (medians[1] - medians[0]) / (second[-1] - first[-1])
