"""The trailing mean (the GWO-ELM paper's Eq. 3) and robust piecewise cubics through it (its Eq. 15)."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from landslide_cli.methods.series import Array, quantile_known, ratio
from landslide_cli.steps import YEAR_DAYS

BISQUARE, NORMAL_MAD = 4.685, 0.6744897501960817
POWERS = np.arange(4)
# Breaks are sought among at most this many evenly spaced readings.
CANDIDATES = 150
MOST_PIECES, FEWEST_READINGS = 8, 4
# Pieces are added until the fit is within this share of the trend's range. The paper's own fits are about as close.
CLOSE_ENOUGH = 0.005


def trailing_mean(values: Array, window: int) -> Array:
    """The mean of the last `window` values along the last axis; NaN until there are that many.

    >>> trailing_mean(np.array([1.0, 2, 6, 10]), 3)
    array([nan, nan,  3.,  6.])
    """
    totals = np.cumsum(values - values[..., :1], axis=-1)
    totals = np.concatenate([np.zeros_like(values[..., :1]), totals], axis=-1)
    means = np.full(values.shape, np.nan)
    means[..., window - 1 :] = (totals[..., window:] - totals[..., :-window]) / window + values[..., :1]
    return means


def default_window(steps: int, step_days: float) -> int:
    """A year of steps, or a third of a record that is under two years: in whole days, which cancels a daily cycle.

    >>> default_window(84, 30.4375), default_window(18, 30.4375), default_window(1_000, 1 / 24)
    (12, 6, 312)
    """
    year, day = round(YEAR_DAYS / step_days), max(round(1 / step_days), 1)
    return max(year if steps >= 2 * year else steps // 3 // day * day or steps // 3, 2)


@dataclass(frozen=True)
class Cubics:
    """One cubic a row, each in its own centred time: in raw time a late piece would lose most of its digits."""

    centre: Array
    reach: Array
    weights: Array  # (row, power)

    def __call__(self, times: Array) -> Array:
        local = (times - self.centre[:, None]) / self.reach[:, None]
        return (local[..., None] ** POWERS @ self.weights[..., None])[..., 0]

    def coefficients(self) -> Array:
        """By (row, 4): a, b, c and d of a t^3 + b t^2 + c t + d."""
        d, c, b, a = (self.weights / self.reach[:, None] ** POWERS).T
        at = self.centre
        return np.column_stack([a, b - 3 * a * at, c - 2 * b * at + 3 * a * at**2, d - c * at + b * at**2 - a * at**3])


def robust_cubics(times: Array, values: Array, rounds: int = 50) -> Cubics:
    """Least squares reweighted by Tukey's bisquare, for each row of (row, time) values. NaN is left out."""
    used = ~np.isnan(values)
    first, last = np.where(used, times, np.inf).min(axis=1), np.where(used, times, -np.inf).max(axis=1)
    centre, reach = (first + last) / 2, np.maximum((last - first) / 2, 1)
    terms = (used * (times - centre[:, None]) / reach[:, None])[..., None] ** POWERS
    known, weight = np.nan_to_num(values), used.astype(float)
    # An exact fit has no scatter to judge outliers by.
    floor = 1e-9 * np.abs(known).max(axis=1) + 1e-300
    for _ in range(rounds):
        weighted = (terms * weight[..., None]).mT
        weights = np.linalg.pinv(weighted @ terms, hermitian=True) @ (weighted @ known[..., None])
        miss = np.abs(values - (terms @ weights)[..., 0])
        limit = BISQUARE * np.maximum(quantile_known(miss, 0.5) / NORMAL_MAD, floor)
        weight, before = np.nan_to_num((1 - np.minimum(miss / limit[:, None], 1) ** 2) ** 2), weight
        # A cubic runs through any four readings, so a short piece must not shed readings until only those are left.
        weight = np.where(((weight > 0).sum(axis=1) > FEWEST_READINGS)[:, None], weight, before)
        if np.abs(weight - before).max() < 1e-7:
            break
    return Cubics(centre, reach, weights[..., 0])


def piece_costs(times: Array, values: Array, shortest: int) -> Array:
    """By (first, stop): the squared error of a plain cubic through each run of readings; endless if too short."""
    count = len(times)
    costs = np.full((count + 1, count + 1), np.inf)
    for first in range(count - shortest + 1):
        local, rise = times[first:] - times[first], values[first:] - values[first]
        terms = local[:, None] ** POWERS
        size = terms[shortest - 1 :]
        gram = np.cumsum(terms[:, :, None] * terms[:, None], axis=0)[shortest - 1 :] / (
            size[:, :, None] * size[:, None]
        )
        slope = np.cumsum(terms * rise[:, None], axis=0)[shortest - 1 :] / size
        explained = (np.linalg.solve(gram + 1e-13 * np.eye(4), slope[..., None])[..., 0] * slope).sum(axis=1)
        costs[first, first + shortest :] = np.maximum(np.cumsum(rise**2)[shortest - 1 :] - explained, 0)
    return costs


def find_breaks(times: Array, values: Array, window: int, pieces: int | None, counts: Iterable[int]) -> list[list[int]]:
    """For the first `count` readings, the index at which each later piece starts, by dynamic programming.

    The breaks give the least squared error. Without a number of `pieces`, they are the fewest that follow the trend
    closely. No piece is shorter than half the `window` that smoothed the trend.
    """
    stride = -(-len(times) // CANDIDATES)
    times, values = times[::stride].astype(float), values[::stride]
    shortest = max(-(-window // (2 * stride)), FEWEST_READINGS + 1)
    costs = piece_costs(times, values, shortest)
    best, starts = [costs[0]], []
    for _ in range((pieces or MOST_PIECES) - 1):
        totals = best[-1][:, None] + costs
        best.append(totals.min(axis=0))
        starts.append(totals.argmin(axis=0))

    def breaks(stop: int) -> list[int]:
        errors = [each[stop] for each in best if each[stop] < np.inf]
        close = -1 if pieces else stop * (CLOSE_ENOUGH * np.ptp(values[:stop])) ** 2
        needed = next((index for index, error in enumerate(errors) if error <= close), max(len(errors) - 1, 0))
        edges = [stop]
        for start in starts[:needed][::-1]:
            edges.append(int(start[edges[-1]]))
        return [edge * stride for edge in edges[:0:-1]]

    return [breaks(-(-count // stride)) for count in counts]


def fit_pieces(times: Array, values: Array, breaks: list[int]) -> tuple[Array, Array]:
    """The fitted values, and a, b, c, d and R2 by piece. R2 counts every reading in full, outliers too."""
    fitted, table = np.empty(len(times)), []
    for first, stop in pairwise([0, *breaks, len(times)]):
        part = values[first:stop]
        cubic = robust_cubics(times[first:stop], part[None])
        fitted[first:stop] = cubic(times[first:stop])[0]
        unexplained = ratio(((part - fitted[first:stop]) ** 2).mean(), part.var() * (np.ptp(part) > 0), np.nan)
        table.append([*cubic.coefficients()[0], 1 - unexplained])
    return fitted, np.array(table)


def extrapolate(trend: Array, origins: Array, horizon: int, window: int, pieces: int | None) -> Array:
    """By (origin, horizon): the last cubic of the trend as it stood at each origin, continued.

    `trend` has no gaps. Where too little of it is known for a cubic, it is held.
    """
    times = np.arange(window - 1, len(trend))
    result, enough = trend[origins, None].repeat(horizon, axis=1), origins >= window - 1 + FEWEST_READINGS
    if enough.any():
        origins = origins[enough, None]
        breaks = find_breaks(times, trend[times], window, pieces, origins[:, 0] - window + 2)
        inside = (times >= times[[max([0, *each]) for each in breaks], None]) & (times <= origins)
        cubics = robust_cubics(times, np.where(inside, trend[times], np.nan))
        result[enough] = cubics(origins + np.arange(1, horizon + 1))
    return result
