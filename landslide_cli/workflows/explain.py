"""The fitted law in engineering units: its coefficients, each driver's contribution, and its verdict on a scenario."""

from functools import partial

import numpy as np
import pandas as pd

from landslide_cli.forecasting.engine import batches, history_at
from landslide_cli.methods.series import Array
from landslide_cli.models.drivers import Forcing, forcings
from landslide_cli.models.history import History
from landslide_cli.models.response.effects import driver_effect, verdicts
from landslide_cli.models.response.fit import all_terms, fit_law
from landslide_cli.models.response.outlook import expect
from landslide_cli.models.response.terms import NO_DRIVER, Effect, Term, pushing
from landslide_cli.outputs.figures.forecast import contribution_figure
from landslide_cli.outputs.folder.files import file_name
from landslide_cli.outputs.result import Plot, Result
from landslide_cli.records.site import Site
from landslide_cli.workflows.forecasting import ForecastOrigins
from landslide_cli.workflows.job import Job

CREEP, SEASON, UNEXPLAINED = "(steady creep)", "(season)", "(unexplained)"
CHUNK_POINTS = 64
CAPTION = "Velocity split between creep and the drivers by a fit to the record. A fit shows association, not cause."


def cause_of(term: Term, site: Site) -> str:
    if term.driver != NO_DRIVER:
        return site.driver_names[term.driver]
    return CREEP if term.effect == Effect.CREEP else SEASON


def in_driver_units(term: Term, drivers: list[Forcing]) -> tuple[Array | float, Array | float]:
    """What one unit of the term is, and its threshold, in the driver's own unit."""
    if term.driver == NO_DRIVER:
        return 1.0, np.nan
    driver = drivers[term.driver]
    datum = driver.centre if term.effect in (Effect.LEVEL_ABOVE, Effect.LEVEL_BELOW) else 0
    return np.where(driver.size > 0, driver.size, np.inf), datum + driver.size * term.threshold


def explain_chunk(site: Site, anchors: Array) -> tuple[pd.DataFrame, pd.DataFrame]:
    history = history_at(site, np.arange(len(anchors)), anchors, 1)
    drivers, days = forcings(history), site.step.days
    law = fit_law(history, drivers)
    gains, errors = (each * history.unit[:, None] / days for each in (law.gains, law.regression.gain_errors))
    velocities = {cause: np.zeros(history.change.shape) for cause in (CREEP, *site.driver_names)}
    coefficients, pushes = [], pushing(law.terms)
    earlier = law.pooling.by_step(law.drift.earlier, history.change.shape[1])
    for index, (term, course) in enumerate(all_terms(history, drivers)):
        if not (used := law.regression.used[:, index]).any():
            continue
        cause, (size, threshold) = cause_of(term, site), in_driver_units(term, drivers)
        velocity = gains[:, index, None] * course.past * history.measured * (earlier if pushes[index] else 1)
        velocities[cause] = velocities.get(cause, 0) + velocity
        columns = {
            "point": site.points,
            "driver": cause,
            "term": term.effect.value,
            "lag_days": round(term.lag * days, 2),
            "memory_days": round(term.memory * days, 2),
            "threshold": threshold,
            "gain_mm_per_day": gains[:, index] / size,
            "gain_error_mm_per_day": np.abs(errors[:, index]) / size,
            "contribution_mm": velocity.sum(axis=1) * days,
            "gain_growth": 1 / earlier[:, 0] if pushes[index] else np.nan,
        }
        coefficients.append(pd.DataFrame(columns)[used])
    # Where a slope's answer changes from year to year, the law may hold little of its movement. That must show.
    left = history.change.sum(axis=1) * history.unit - np.sum(list(velocities.values()), axis=(0, 2)) * days
    rest = {"point": site.points, "driver": UNEXPLAINED, "term": "unexplained", "contribution_mm": left}
    coefficients.append(pd.DataFrame(rest))
    return pd.concat(coefficients).sort_index(kind="stable"), contributions(site, anchors, history, velocities)


def contributions(site: Site, anchors: Array, history: History, velocities: dict[str, Array]) -> pd.DataFrame:
    rows, steps = np.nonzero(history.measured)
    measured = np.where(history.seen, history.change * history.unit[:, None] / site.step.days, np.nan)
    points = np.array(site.points, object)[rows]
    times = site.grid.labels(anchors[rows] + steps - history.measured.shape[1] + 1)
    return pd.concat(
        pd.DataFrame({"point": points, "time": times, "driver": cause}).assign(
            velocity_mm_per_day=velocity[rows, steps], measured_mm_per_day=measured[rows, steps]
        )
        for cause, velocity in velocities.items()
    )


def add_response(result: Result, job: Job, points: Array, anchors: Array, plotted: list[int]) -> None:
    parts = [slice(start, start + CHUNK_POINTS) for start in range(0, len(points), CHUNK_POINTS)]
    chunks = [(job.site.select(points[part]), anchors[part]) for part in parts]
    coefficients, shares = (
        pd.concat(part, ignore_index=True) for part in zip(*job.map(explain_chunk, chunks, "Fitting drivers"))
    )
    result.tables |= {"response_coefficients": coefficients, "response_contributions": shares}
    for name in (job.site.points[point] for point in plotted if point in points):
        own = shares[shares.point == name]
        table = own.pivot(index="time", columns="driver", values="velocity_mm_per_day")[own.driver.unique()]
        draw = partial(contribution_figure, name, table, own.measured_mm_per_day.to_numpy()[: len(table)])
        result.figures[f"figures/drivers_{file_name(name)}"] = Plot(draw, CAPTION, name)


def judge_chunk(site: Site, anchors: Array, horizon: int, planned: Array) -> Array:
    history = history_at(site, np.arange(len(anchors)), anchors, horizon, planned)
    return verdicts(driver_effect(history, expect(history)))


def scenario_verdicts(job: Job, origins: ForecastOrigins, planned: Array) -> Array:
    """For each of `origins`, what its own record says of the `planned` drivers, whichever model forecasts."""
    horizon = origins.horizon + int((origins.origins - origins.anchors).max())
    parts = batches(job.site, len(origins.points), horizon)
    chunks = [(job.site.select(origins.points[rows]), origins.anchors[rows], horizon, planned) for rows in parts]
    return np.concatenate(list(job.map(judge_chunk, chunks, "Weighing the scenario")))
