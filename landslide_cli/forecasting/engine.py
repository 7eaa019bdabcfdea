"""Runs a model on a chunk of a site: cuts the record at each origin, and carries forecasts over gaps."""

from dataclasses import dataclass

import numpy as np

from landslide_cli.methods.series import Array, last_seen, windows
from landslide_cli.models import neighbours
from landslide_cli.models.contract import Forecast, Model
from landslide_cli.models.history import History
from landslide_cli.records.site import Site

# Rows by steps in one batch: small enough to stay in the processor's cache.
BATCH_CELLS = 80_000
# A step ahead takes about as much room as this many of the record, for it is followed through several futures.
CELLS_A_STEP_AHEAD = 24
# With fewer rows than this, starting each operation takes longer than doing it.
SMALLEST_BATCH = 8


@dataclass(frozen=True)
class Surroundings:
    """What all the chunks of a site share."""

    steps: Array  # rising
    tallies: Array  # (step, 2, span): the pace of all points at each of those steps

    @classmethod
    def of(cls, site: Site, steps: Array) -> "Surroundings":
        steps = np.unique(steps) if len(site.points) > 1 else np.zeros(0, int)
        tallies = np.zeros((len(steps), 2, neighbours.SPAN))
        for first in range(0, len(site.points), 1_024):
            points = np.arange(first, min(first + 1_024, len(site.points)))
            for part in np.array_split(np.arange(len(steps)), len(steps) * len(points) // 4_096 + 1):
                if len(part):
                    recent = site.displacement.until(
                        np.tile(points, len(part)), steps[part].repeat(len(points)), neighbours.SPAN + 1
                    )
                    tallies[part] += (
                        neighbours.tally(neighbours.pace(recent)).reshape(len(part), len(points), 2, -1).sum(axis=1)
                    )
        return cls(steps, tallies)

    def others(self, origins: Array, readings: Array) -> Array:
        if not len(self.steps):
            return np.full((len(origins), neighbours.SPAN), np.nan)
        own = neighbours.pace(readings[:, -neighbours.SPAN - 1 :])
        return neighbours.others(self.tallies[np.searchsorted(self.steps, origins)], own)


def history_at(
    site: Site,
    points: Array,
    origins: Array,
    horizon: int,
    planned: Array | None = None,
    around: Surroundings | None = None,
) -> History:
    """What was known at each (point, origin). `planned` is (driver, step): future drivers that the model may see."""
    length, count = site.step.context, len(site.driver_names)
    readings = site.displacement.until(points, origins, length)
    drivers, future = np.empty((len(points), count, length)), np.full((len(points), count, horizon), np.nan)
    for driver in range(count):
        same = np.full(len(points), driver)
        drivers[:, driver] = site.drivers.until(same, origins, length)
        if planned is not None:
            future[:, driver] = windows(planned, same, origins + horizon, horizon)
    others = around.others(origins, readings) if around else np.full((len(points), neighbours.SPAN), np.nan)
    shortfall = None if site.shortfall is None else windows(site.shortfall, points, origins, length, 0).astype(float)
    labels = tuple((site.points[point], origin) for point, origin in zip(points.tolist(), origins.tolist()))
    return History(
        site.step, readings, drivers, future, site.driver_kinds, others, shortfall, site.driver_names, labels
    )


def anchors_of(site: Site, points: Array, origins: Array, horizon: int) -> Array:
    """The last step with a reading, at or before each origin; -1 if there is none within a horizon."""
    found = np.empty(len(points), int)
    for start in range(0, len(points), 65_536):
        part = slice(start, start + 65_536)
        last = last_seen(~np.isnan(site.displacement.until(points[part], origins[part], horizon + 1)))[:, -1]
        found[part] = np.where(last < 0, -1, origins[part] - horizon + last)
    return found


def run_batch(
    model: Model, site: Site, points: Array, anchors: Array, horizon: int, planned: Array | None, around: Surroundings
) -> Forecast:
    """If the fit is singular, the batch is halved until the row at fault fails alone."""
    try:
        return model.forecast(history_at(site, points, anchors, horizon, planned, around))
    except np.linalg.LinAlgError as error:
        result = Forecast.blank(len(points), horizon)
        if len(points) == 1:
            return Forecast(result.quantiles, {0: f"the fit failed: {error}"})
    for half in np.array_split(np.arange(len(points)), 2):
        result.fill(half, run_batch(model, site, points[half], anchors[half], horizon, planned, around))
    return result


def batches(site: Site, rows: int, horizon: int) -> list[Array]:
    size = max(BATCH_CELLS // max(site.step.context, CELLS_A_STEP_AHEAD * horizon), SMALLEST_BATCH)
    return np.array_split(np.arange(rows), -(-rows // size)) if rows else []


def run_model(
    model: Model, site: Site, points: Array, anchors: Array, horizon: int, planned: Array | None, around: Surroundings
) -> Forecast:
    """Forecast from steps that hold a reading."""
    result = Forecast.blank(len(points), horizon)
    for rows in batches(site, len(points), horizon):
        counts = (~np.isnan(site.displacement.until(points[rows], anchors[rows], site.step.context))).sum(axis=1)
        short = counts < model.minimum_readings
        for row, count in zip(rows[short].tolist(), counts[short]):
            needs = f"{model.name} needs {model.minimum_readings}"
            result.reasons[row] = f"too short: {count} steps with a reading, and {needs}"
        if len(rows := rows[~short]):
            result.fill(rows, run_batch(model, site, points[rows], anchors[rows], horizon, planned, around))
    for row in np.flatnonzero(~np.isfinite(result.quantiles).all(axis=(1, 2))):
        result.reasons.setdefault(int(row), "the forecast is not a finite number")
    result.quantiles[list(result.reasons)] = np.nan
    return result


def forecast_chunk(
    model: Model,
    site: Site,
    points: Array,
    origins: Array,
    anchors: Array,
    horizon: int,
    planned: Array | None,
    around: Surroundings,
) -> Forecast:
    """Forecast each (point, origin). From an origin in a gap, the forecast from the last reading is carried further."""
    gaps = origins - anchors
    # The origins in one gap share their last reading, and it is forecast from once.
    keys, source = np.unique(points * site.length + anchors, return_inverse=True)
    made = run_model(model, site, *np.divmod(keys, site.length), horizon + int(gaps.max()), planned, around)
    quantiles = made.quantiles[source[:, None], gaps[:, None] + np.arange(horizon)]
    reasons = {row: made.reasons[key] for row, key in enumerate(source.tolist()) if key in made.reasons}
    return Forecast(quantiles, reasons)
