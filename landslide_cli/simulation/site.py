"""A whole simulated site: weather, several points on one slide, and their drivers on the step's grid."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from landslide_cli.methods.series import Array
from landslide_cli.simulation.processes import between, lagged, standard, wander
from landslide_cli.simulation.slope import Slope, gain, pore_pressures, stress, velocity
from landslide_cli.simulation.weather import Climate, simulate_weather
from landslide_cli.steps import YEAR_DAYS


@dataclass(frozen=True)
class Movement:
    """True displacement by (point, step), averaging about one a step, and a series for each kind of driver."""

    displacement: Array
    drivers: dict[str, Array]


def simulate_site(
    random: Generator,
    climate: Climate,
    slope: Slope,
    step_days: float,
    count: int,
    points: int = 1,
    *,
    start: float = 0.0,
    individuality: float = 0.15,
    survey_lead: float = 0.0,
    survey_jitter: float = 0.0,
) -> Movement:
    """Simulate `count` steps from `start`, a fraction of the calendar year.

    `individuality` is how far points depart from the slide's common movement. Surveys are made `survey_lead`
    steps before a step's drivers are complete, give or take `survey_jitter`.
    """
    ticks = int(np.clip(round(step_days), 1, 10))
    # A slope that is read every few seconds is a fast one: its own clock runs faster than the calendar.
    tick_days = max(step_days / ticks, 1 / 288)
    spin_up = min(int(YEAR_DAYS / tick_days), 365)
    total = spin_up + count * ticks
    years = start + (np.arange(total) - spin_up + 0.5) * tick_days / YEAR_DAYS
    weather = simulate_weather(random, climate, years, tick_days)
    pressures = pore_pressures(random, slope, weather, tick_days)
    load = stress(random, slope, weather, pressures, years)[spin_up:]
    answer = gain(random, slope, len(load), tick_days)
    storms = standard(lagged(weather.rain + weather.snowmelt, between(random, 0.5, 6) / tick_days))[spin_up:]
    answer *= np.exp(slope.storm_gain * np.minimum(storms, 3))
    common = velocity(random, slope, load, answer, tick_days)
    surveys = (np.arange(1, count + 1) - survey_lead + survey_jitter * random.uniform(-1, 1, count)) * ticks - 1

    displacement = np.empty((points, count))
    for point in range(points):
        moving = common
        if point:
            own_load = load + individuality * wander(random, len(load), 30 / tick_days)
            own = velocity(random, slope, own_load, answer, tick_days)
            moving = (1 - individuality) * common + individuality * own
            moving = lagged(moving, between(random, 0.1, 0.2 + 20 * individuality) / tick_days, moving[0])
        moving = moving * np.exp(individuality * wander(random, len(load), 300 / tick_days))
        displacement[point] = np.interp(surveys, np.arange(len(load)), np.cumsum(moving) / ticks)

    def by_step(values: Array) -> Array:
        return values[spin_up:].reshape(count, ticks)

    quick = slope.shares[0] / (slope.shares[0] + slope.shares[1] + 1e-9) * between(random, 0.3, 1)
    head = (
        quick * pressures[0]
        + (1 - quick) * pressures[1]
        + between(random, 0.03, 0.5) * wander(random, total, 40 / tick_days)
    )
    # A piezometer is not in the shear zone: it may lead it, read zero in summer, and level off near the ground.
    if random.random() < 0.5:
        head = (
            standard(lagged(weather.rain + weather.snowmelt, between(random, 10, 90) / tick_days))
            + random.random() * head
        )
    top = random.uniform(0.7, 5)
    head = np.maximum(standard(head), random.uniform(-3, 0.3))
    head = np.where(head > 0, top * np.tanh(head / top), head)
    level = by_step(weather.reservoir)
    return Movement(
        displacement,
        {
            "rain": by_step(weather.rain + weather.snowfall * (random.random() < 0.5)).sum(axis=1),
            "snowmelt": by_step(weather.snowmelt).sum(axis=1),
            "reservoir": level.mean(axis=1) if random.random() < 0.7 else level[:, -1],
            "groundwater": by_step(head).mean(axis=1),
            "temperature": by_step(weather.temperature).mean(axis=1),
            "other": by_step(load_proxy(random, load, spin_up)).mean(axis=1),
        },
    )


def load_proxy(random: Generator, load: Array, spin_up: int) -> Array:
    """A driver of no stated kind: anything from unrelated to a fair image of the stress, of either sign."""
    return np.pad(random.normal(0, 0.7) * load + wander(random, len(load), between(random, 1, 50)), (spin_up, 0))
