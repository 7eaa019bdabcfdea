"""What the network reads: descriptions of a record that have no unit or sign. Training and forecasting share them."""

from dataclasses import dataclass

import numpy as np

from landslide_cli.methods.series import Array, quantile_known, ratio
from landslide_cli.models.auto.driver_features import describe_drivers
from landslide_cli.models.auto.law_features import describe_given, describe_law, describe_outlook
from landslide_cli.models.auto.precedent_features import describe_precedents
from landslide_cli.models.auto.record_features import (
    YEARS,
    describe_movement,
    describe_neighbours,
    describe_noise,
    describe_seasons,
)
from landslide_cli.models.history import History
from landslide_cli.models.response.outlook import Expectation

# No spread is taken as less than this many usual steps, so that an exact record needs no special case.
LEAST_SPREAD = 1e-4


@dataclass(frozen=True)
class Features:
    """Paths are by (row, horizon), in units of `History.position`."""

    record: Array  # (row, feature)
    ahead: Array  # (row, horizon, feature): what is known of each horizon without the future drivers
    forcing: Array  # (row, horizon, feature): each rises with the given rain, drawdown or groundwater
    given: Array  # (row, horizon, feature): what the given drivers do to the law's forecast
    candidates: Array  # (row, horizon, candidate): simple forecasts to mix
    law: Array  # the law's forecast, under the drivers that are given
    driven: Array  # the drivers' part of that
    law_spread: Array
    scale: Array  # a rough size of the error, from the record's roughness


def describe(history: History, expected: Expectation) -> tuple[Features, dict[str, dict[str, int]]]:
    """The features, and the name and width of each group of inputs, in their order."""
    steps = np.arange(1.0, history.horizon + 1)
    season = history.step.season
    drivers, law, usual, given = expected
    groups = describe_drivers(history, drivers)
    movement, speeds, level_offset = describe_movement(history)
    noise, roughness = describe_noise(history)
    past_years, analogues, known = describe_seasons(history)
    usual_years, year_features = describe_years(analogues, known)
    precedents, followed = describe_precedents(history)
    scale = roughness[:, None] * steps**0.6 + (0.1 * np.abs(speeds[:, 1:2]) + 0.01) * steps
    filtered = history.filtered.paths(history.horizon)[:, 0]
    paths = np.dstack([filtered, usual_years, usual.mean, np.median(usual.paths, axis=1), followed, usual.driven])

    angle = 2 * np.pi * steps / (season or np.inf)
    clock = np.column_stack([np.log(steps) - 1.5, 1 / steps, steps / 24, np.sin(angle), np.cos(angle)])
    step = [np.clip(np.log(history.step.days), -4, 5) / 2, float(season > 0), np.log1p(season) / 3]
    inputs = {
        "record": {
            "step": np.broadcast_to(step, (len(history), len(step))),
            "movement": movement,
            "roughness": noise,
            "precedents": precedents,
            "past years": past_years,
            "neighbours": describe_neighbours(history),
            **describe_law(history, drivers, law),
            **{name: group.record for name, group in groups.items()},
        },
        "ahead": {
            "clock": np.broadcast_to(clock, (len(history), *clock.shape)),
            "paths": np.arcsinh(paths[..., :-1] / steps[:, None]),
            "path steps": np.arcsinh(np.diff(paths[..., 1:6], axis=1, prepend=0)),
            "earlier years": year_features,
            **describe_outlook(drivers, law, usual),
            **{name: group.ahead for name, group in groups.items()},
        },
        "forcing": {name: group.forcing for name, group in groups.items()},
        "given": describe_given(usual, given, scale),
    }
    joined = {
        part: (np.column_stack if part == "record" else np.dstack)(list(named.values()))
        for part, named in inputs.items()
    }
    widths = {
        part: {name: each.shape[-1] if each.ndim == joined[part].ndim else 1 for name, each in named.items()}
        for part, named in inputs.items()
    }
    offsets = np.broadcast_to(level_offset[:, None], (*scale.shape, level_offset.shape[1]))
    candidates = np.dstack([paths, speeds[:, None] * steps[:, None], offsets])
    spread = given.spread + LEAST_SPREAD
    return Features(
        **joined, candidates=candidates, law=given.mean, driven=given.driven, law_spread=spread, scale=scale
    ), widths


def describe_years(analogues: Array, known: Array) -> tuple[Array, Array]:
    """From earlier years' movement by (row, horizon, year): the median, mean, last and a quiet year; and features."""
    ordered = np.sort(np.where(known, analogues, np.nan), axis=-1)
    extremes = np.stack([quantile_known(ordered, level, ordered=True) for level in (0.2, 0.5, 0.7, 0.85)], axis=-1)
    analogues, known = analogues[..., :YEARS], known[..., :YEARS]
    typical = np.nan_to_num(quantile_known(np.where(known, analogues, np.nan), 0.5))
    mean = ratio(analogues.sum(axis=-1), known.sum(axis=-1))
    steps = np.arange(1, analogues.shape[1] + 1)[:, None]
    speeds = np.arcsinh(np.dstack([analogues, np.nan_to_num(extremes)]) / steps)
    last, quiet = analogues[..., 0], np.nan_to_num(extremes[..., 0])
    return np.dstack([typical, mean, last, quiet]), np.dstack([speeds, known.mean(axis=-1)])
