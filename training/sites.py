"""The mix of simulated sites that the network learns from."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from landslide_cli.methods.series import Array
from landslide_cli.simulation.instruments import Instrument, measure
from landslide_cli.simulation.laws import breathing, elastic_movement, lawful_movement
from landslide_cli.simulation.processes import between, lagged, standard, wander
from landslide_cli.simulation.site import Movement, simulate_site
from landslide_cli.simulation.slope import Slope, tertiary_creep
from landslide_cli.simulation.trends import trend_speed
from landslide_cli.simulation.weather import Climate, simulate_weather
from landslide_cli.steps import YEAR_DAYS, Step

# The shares of sites that keep to a law of their drivers, follow a trend of their own, move to and fro, or are unruly.
NATURES = {"lawful": 0.25, "trending": 0.19, "elastic": 0.05, "unruly": 0.51}
# Noise against a step's mean movement at monthly steps, by kind of slope. The shorter the step, the more it hides.
NOISE = {
    "reservoir": (0.03, 1), "earthflow": (0.002, 0.3), "rockslide": (0.01, 0.8), "creep": (0.03, 2), "stable": (1, 40)
}  # fmt: skip


def draw_drivers(random: Generator, kind: str) -> tuple[str, ...]:
    if random.random() < 0.1:
        return ()
    chances = {"rain": 0.8, "snowmelt": 0.1, "groundwater": 0.4 if kind == "earthflow" else 0.17}
    chances |= {"reservoir": 0.88 if kind == "reservoir" else 0.12, "temperature": 0.24, "other": 0.05}
    return tuple(name for name, chance in chances.items() if random.random() < chance)


def draw_climate(random: Generator, kind: str, kinds: tuple[str, ...], operated: float) -> Climate:
    climate = Climate.draw(random, monsoon=kind == "reservoir" and random.random() < 0.85)
    celsius = random.uniform(2, 8) if "snowmelt" in kinds else climate.mean_celsius
    return replace(climate, mean_celsius=celsius, operated=random.random() < operated)


def unruly_site(random: Generator, step: Step, count: int, points: int, kind: str, kinds: tuple[str, ...]) -> Movement:
    """Thresholds that wander, gains that drift and surge, and much that no driver explains."""
    surveyed = step.days > 5 and random.random() < 0.5
    climate = draw_climate(random, kind, kinds, 0.08 if step.days > 20 else 0.3)
    movement = simulate_site(
        random, climate, Slope.draw(random, kind), step.days, count, points,
        start=random.random(), individuality=between(random, 0.04, 0.7),
        survey_lead=surveyed * random.uniform(0, 0.7), survey_jitter=surveyed * between(random, 0.02, 0.3),
    )  # fmt: skip
    true = movement.displacement
    if random.random() < 0.03:
        duration = between(random, 8, count)
        elapsed = np.arange(count) - (count - duration + between(random, 0.05, 5))
        true = true + tertiary_creep(elapsed, duration, random.uniform(1.7, 2.3)) * between(random, 0.5, 10)
    for cause, chance in (("temperature", 0.4 if "temperature" in kinds else 0.08), ("reservoir", 0.08)):
        if random.random() < chance * (cause in (*kinds, "temperature")):
            size = between(random, 0.01, 2 if kind == "stable" else 0.4) * (step.season or 30)
            true = true + size * breathing(random, movement.drivers[cause], step.days) * random.uniform(
                0.3, 1, (points, 1)
            )
    return Movement(true, movement.drivers)


def orderly_site(
    random: Generator, step: Step, count: int, points: int, kind: str, kinds: tuple[str, ...], nature: str
) -> Movement:
    """A law of the drivers, or a trend. The slope may feel the weather within a step, or only the step's sum."""
    ticks = int(np.clip(round(step.days), 1, 6)) if random.random() < 0.5 else 1
    tick_days, total = max(step.days / ticks, 1 / 288), count * ticks
    years = random.random() + np.arange(total) * tick_days / YEAR_DAYS
    weather = simulate_weather(
        random, draw_climate(random, kind, kinds, 0.3 if step.days > 20 else 0.6), years, tick_days
    )
    head = standard(lagged(weather.rain + weather.snowmelt, between(random, 5, 90) / max(tick_days, 0.1)))
    head += (random.random() < 0.5) * between(random, 0.1, 1) * wander(random, total, 40 / max(tick_days, 0.1))
    if nature == "lawful" and kinds:
        velocity, reversible = lawful_movement(random, weather, head, kinds, tick_days)
        if random.random() < 0.15:
            # The slope's answer to its drivers grows or fades with its own state.
            velocity *= np.abs(trend_speed(random, total, step.season * ticks)) ** random.uniform(0.3, 1)
    else:
        velocity, reversible = trend_speed(random, total, step.season * ticks), np.zeros(total)
    if nature == "elastic":
        reversible = elastic_movement(random, weather, kinds, tick_days) * np.median(np.abs(velocity))
        # As elsewhere, a step's movement is about one, and the instrument's noise is drawn against that.
        usual_step = np.abs(np.diff((np.cumsum(velocity) + reversible)[::ticks])).mean() / ticks
        velocity, reversible = velocity / usual_step, reversible / usual_step
    own = between(random, 0.01, 0.2) * np.array([wander(random, total, 30 * ticks) for _ in range(points)])
    own[0] = 0
    true = (np.cumsum(velocity * np.exp(own), axis=1) + reversible)[:, ticks - 1 :: ticks] / ticks
    if random.random() < 0.08:
        # A block slips once, or a mount is knocked, and the slope goes on as before.
        true[:, random.integers(count) :] += between(random, 3, count) * random.choice([1, -1], p=[0.8, 0.2])
    series = {name: getattr(weather, name) for name in ("rain", "snowmelt", "reservoir", "temperature")}
    series |= {"groundwater": head, "other": weather.temperature}
    return Movement(true, {name: values.reshape(count, ticks).mean(axis=1) for name, values in series.items()})


def draw_instrument(random: Generator, step: Step, kind: str, orderly: bool) -> Instrument:
    low, high = NOISE["creep" if orderly else kind]
    noise = between(random, low, high * min(max(30 / step.days, 1) ** 0.7, 30) ** (0.5 if orderly else 1))
    # Some records are far smoother than any survey: precise sensors, or values that were filtered.
    noise *= between(random, 0.03, 0.3) if random.random() < 0.1 else 1
    if orderly and random.random() < 0.45:
        return Instrument(noise, gaps=(random.random() < 0.15) * between(random, 0.01, 0.3))
    instrument = Instrument.draw(random, noise, published=True)
    instrument = replace(instrument, walking=(random.random() < 0.3) * between(random, 0.03, 1.5))
    if 5 < step.days < 15 and kind in ("creep", "stable") and random.random() < 0.5:
        # InSAR: the atmosphere is shared and seasonal, and is larger than a step's movement.
        shared, thermal = random.uniform(0.2, 0.9), between(random, 0.1, 2)
        walking = (random.random() < 0.5) * between(random, 0.1, 3)
        instrument = replace(instrument, shared=shared, thermal=thermal, walking=walking, rounding=0, sticking=0)
        return replace(instrument, noise=between(random, 1, 40))
    return instrument


def spoil(random: Generator, drivers: Array, kinds: tuple[str, ...], orderly: bool) -> None:
    """Gauges are not on the slide, and they break."""
    count = drivers.shape[1]
    for name, series in zip(kinds, drivers):
        if name == "rain" and not (orderly and random.random() < 0.6):
            series *= random.lognormal(0, between(random, 0.03, 0.5), count)
        if random.random() < 0.12:
            series[random.random(count) < between(random, 0.01, 0.2)] = np.nan
        if random.random() < 0.06:
            start = random.integers(count)
            series[start : start + int(between(random, 2, count))] = np.nan


def draw_site(random: Generator, step: Step, kind: str, kinds: tuple[str, ...]) -> tuple[Array, Array, Array]:
    """Readings by (point, step), where they are gross errors, and drivers by (driver, step)."""
    years = between(random, 1.5, 8) if step.days < 3 else between(random, 4, 16)
    count = max(int(years * YEAR_DAYS / step.days), 40) if step.days >= 1 else int(between(random, 300, 1500))
    points = 1 if random.random() < 0.4 else int(between(random, 2, 6))
    nature = random.choice(list(NATURES), p=list(NATURES.values()))
    orderly = nature != "unruly"
    if orderly:
        movement = orderly_site(random, step, count, points, kind, kinds, nature)
    else:
        movement = unruly_site(random, step, count, points, kind, kinds)
    sizes = np.exp(random.normal(0, 0.4, (points, 1))) * np.where(random.random((points, 1)) < 0.08, 0.02, 1)
    instrument, warmth = draw_instrument(random, step, kind, orderly), standard(movement.drivers["temperature"])
    readings, gross = measure(random, instrument, movement.displacement * sizes, warmth)
    drivers = np.array([movement.drivers[name] for name in kinds]).reshape(len(kinds), count)
    spoil(random, drivers, kinds, orderly)
    return readings, gross, drivers
