"""Velocity as a sum of non-negative answers to rain memory, thresholds, drawdown and groundwater."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from landslide_cli.config.data import AMOUNTS
from landslide_cli.methods.regression import non_negative_fit
from landslide_cli.methods.series import Array, delay, fading_means, pool, ratio
from landslide_cli.models.drivers import Forcing
from landslide_cli.models.history import History
from landslide_cli.steps import Step


class Term(NamedTuple):
    """One column of the regression. `threshold` is by row, in the scaled driver's terms."""

    driver: int
    name: str
    memory_steps: float = 0.0
    lag_steps: int = 0
    threshold: Array | None = None


@dataclass(frozen=True)
class ResponseFit:
    terms: list[Term]
    gains: Array  # (row, term), in units of `History.position` a step
    values: Array  # (row, term, time + 2 * horizon): the past, the usual future, the given future
    horizon: int

    def velocities(self) -> list[Array]:
        """Fitted velocity in the past, in the usual future and in the given future."""
        total = (self.gains[:, None] @ self.values)[:, 0]
        return np.split(total, [total.shape[1] - 2 * self.horizon, total.shape[1] - self.horizon], axis=1)


def memories(step: Step) -> Array:
    """Pore-pressure memories in steps: about 1, 5, 20 and 90 days where the step can tell them apart."""
    return np.clip(np.array([1, 5, 20, 90]) / step.days, [0.01, 0.8, 2, 5], [3, 12, 48, 200])


def remembered(past: Array, futures: list[Array], spans: Array) -> Array:
    """Fading means over the past, followed by their continuation into each future."""
    before = fading_means(past, spans, past.mean(axis=1)[:, None].repeat(len(spans), axis=1))
    return np.concatenate([before, *(fading_means(future, spans, before[..., -1]) for future in futures)], axis=-1)


def driver_terms(index: int, driver: Forcing, step: Step) -> list[tuple[Term, Array]]:
    length, futures, spans = driver.past.shape[1], [driver.usual, driver.given], memories(step)
    series = np.concatenate([driver.past, *futures], axis=1)

    def above(name: str, values: Array, threshold: Array | float, memory: float = 0) -> tuple[Term, Array]:
        level = np.broadcast_to(threshold, len(values))
        return Term(index, name, memory, threshold=level), np.maximum(values - level[:, None], 0)

    if driver.kind in AMOUNTS:
        wetness = remembered(driver.past, futures, spans)
        past = wetness[..., :length]
        variance = ratio(
            (((past - 1) ** 2) @ driver.present[..., None].astype(float))[..., 0], driver.present.sum(axis=1)[:, None]
        )
        return [
            (Term(index, "amount", lag_steps=1), earlier_step(series, length)),
            *((Term(index, "amount", spans[k]), wetness[:, k]) for k in range(3)),
            *(above("amount above", wetness[:, k], 1 + 0.8 * np.sqrt(variance[:, k]), spans[k]) for k in range(4)),
        ]
    if driver.kind == "reservoir":
        fall = drawdown(series, length, step)
        return [
            (Term(index, "drawdown", lag_steps=1), earlier_step(fall[:, 0], length)),
            *((Term(index, "drawdown", memory), fall[:, k]) for k, memory in enumerate([0, *spans[1:3]])),
            *(above("level below", -series, depth) for depth in (0, 0.8)),
        ]
    if driver.kind == "groundwater":
        return [above("level above", series, height) for height in (-1, 0.3, 1, 1.6, 2.2)]
    return [above("level above", series, 0), above("level below", -series, 0)]


def earlier_step(series: Array, length: int) -> Array:
    """The step before, where both futures follow on from the last step of the past."""
    earlier = delay(series)
    earlier[:, (series.shape[1] + length) // 2] = series[:, length - 1]
    return earlier


def drawdown(series: Array, length: int, step: Step) -> Array:
    """The fall of a level in each step, and two fading means of it, as the slope drains: (row, 3, time)."""
    fall = np.maximum(earlier_step(series, length) - series, 0) * fall_scale(step)
    past, *futures = np.split(fall, [length, (series.shape[1] + length) // 2], axis=1)
    return np.concatenate([fall[:, None], remembered(past, futures, memories(step)[1:3])], axis=1)


def fall_scale(step: Step) -> float:
    """Steps in two months, which makes a usual drawdown about one at any step."""
    return max(step.season / 6, 1)


def block_length(history: History) -> int:
    """Steps pooled for fitting: over a few of them movement stands out from noise."""
    return max(1, history.readings.shape[1] // 280)


def fit_response(history: History, drivers: list[Forcing], hold_back: int = 0) -> ResponseFit:
    """Fit every row, leaving out the last `hold_back` steps."""
    rows, length = history.change.shape
    columns = [(Term(-1, "steady creep"), np.ones((rows, length + 2 * history.horizon)))]
    for index, driver in enumerate(drivers):
        columns += driver_terms(index, driver, history.step)
    values = np.stack([column for _, column in columns], axis=1)

    block, end = block_length(history), length - hold_back
    terms, target = pool(values[..., :end], block), pool(history.change[:, :end], block)
    recency = 0.5 ** (np.arange(target.shape[1])[::-1] * block / max(length / 4, 24))
    weight = pool((history.measured & history.seen)[:, :end].astype(float), block) * recency
    typical = ratio((np.abs(target) * weight).sum(axis=1), weight.sum(axis=1))[:, None] + 1e-9
    # One huge step must not set the gains for years: large steps, then large misfits, count less.
    gains = non_negative_fit(terms, target, weight / np.maximum(np.abs(target) / (4 * typical), 1), 0.03, sweeps=12)
    misfit = np.abs(target - (gains[:, None] @ terms)[:, 0])
    gains = non_negative_fit(terms, target, weight / np.maximum(misfit / typical, 1), 0.03)
    return ResponseFit([term for term, _ in columns], gains, values, history.horizon)
