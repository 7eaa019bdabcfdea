"""Drivers as models use them: without gaps or units, and continued past the origin."""

from dataclasses import dataclass

import numpy as np

from landslide_cli.config.data import AMOUNTS
from landslide_cli.methods.series import Array, bridge, mean_known, ratio
from landslide_cli.models.history import History

# How far past its record a future driver is followed, in ranges of that record.
MOST_RANGES = 2


@dataclass(frozen=True)
class Forcing:
    """One driver. Amounts are multiples of their mean; levels are standard deviations from theirs."""

    kind: str
    past: Array  # (row, time)
    usual: Array  # (row, horizon): what earlier years did next
    given: Array  # (row, horizon): observed or planned, and `usual` where neither
    known: Array  # (row, horizon): where `given` is not just `usual`
    present: Array  # (row, time): where `past` was measured
    centre: Array  # (row,): the value is centre + size * past
    size: Array


def forcings(history: History) -> list[Forcing]:
    return [
        forcing(kind, history.drivers[:, index], history.future[:, index], history.step.season)
        for index, kind in enumerate(history.kinds)
    ]


def forcing(kind: str, values: Array, future: Array, season: float) -> Forcing:
    present = ~np.isnan(values)
    mean = mean_known(values, otherwise=0)
    if kind in AMOUNTS:
        centre, size = np.zeros_like(mean), mean
    else:
        centre, size = mean, np.sqrt(mean_known((values - mean[:, None]) ** 2, otherwise=0))
        size = np.where(size > 1e-9 * np.abs(mean), size, 0)
    inverse = ratio(np.ones(1), size)[:, None]
    scaled = (values - centre[:, None]) * inverse
    typical = same_season(scaled, season, future.shape[1], smooth=kind != "reservoir")
    if kind in AMOUNTS:
        past, usual = (
            np.where(present, scaled, size[:, None] > 0),
            np.nan_to_num(typical[:, 1:], nan=1) * (size > 0)[:, None],
        )
    else:
        past = bridge(scaled)
        # A level starts from where it stands and slowly forgets how unusual that is.
        fading = np.exp(-np.arange(1, future.shape[1] + 1) / max(season / 4, 12 * (season < 1), 2))
        usual = typical[:, 1:] + (past[:, -1:] - typical[:, :1]) * fading
        usual = np.where(np.isnan(usual), past[:, -1:], usual)
    known = ~np.isnan(future) & (size > 0)[:, None]
    # After a record with hardly any rain, an ordinary storm is a million times the mean: no fit reaches that far.
    low, high = past.min(axis=1, keepdims=True), past.max(axis=1, keepdims=True)
    reach = MOST_RANGES * (high - low * (kind not in AMOUNTS))
    given = np.where(known, np.clip((future - centre[:, None]) * inverse, low - reach, high + reach), usual)
    return Forcing(kind, past, usual, given, known, present & (size > 0)[:, None], centre, size)


def years_back(season: float, ahead: Array, years: int) -> Array:
    """By (year, horizon): the lags of the latest whole cycles whose same time of year is already past."""
    return np.rint((np.maximum(np.ceil(ahead / season), 1) + np.arange(years)[:, None]) * season).astype(int)


def same_season(values: Array, season: float, horizon: int, smooth: bool) -> Array:
    """The mean over earlier years at the origin's time of year and each step after it; NaN if none."""
    length = values.shape[1]
    if not season:
        return np.full((len(values), horizon + 1), np.nan)
    ahead = np.arange(horizon + 1)
    half = int(season / 30) if smooth else 0
    places = length - 1 + ahead - years_back(season, ahead, min(int(length / season) + 1, 12))
    low, high = np.clip(places - half, 0, length), np.clip(places + half + 1, 0, length)
    known = ~np.isnan(values)
    total, count = (np.pad(np.cumsum(each, axis=1), ((0, 0), (1, 0))) for each in (np.where(known, values, 0), known))
    return ratio((total[:, high] - total[:, low]).sum(axis=1), (count[:, high] - count[:, low]).sum(axis=1), np.nan)
