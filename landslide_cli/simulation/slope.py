"""How a slope turns weather into movement: lagged pore pressure, a threshold, and viscous creep."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from landslide_cli.methods.series import Array
from landslide_cli.simulation.processes import between, lagged, standard, store, wander
from landslide_cli.simulation.weather import Weather
from landslide_cli.steps import YEAR_DAYS

KINDS = ("reservoir", "earthflow", "rockslide", "creep", "stable")


@dataclass(frozen=True)
class Slope:
    """Times are in days. The defaults are a step-like reservoir slide."""

    # Shares of the stress: quick pore pressure, slow pore pressure, drawdown, low water, the season, unexplained.
    shares: tuple[float, ...] = (0.35, 0.15, 0.2, 0.25, 0.0, 0.05)
    quick_days: float = 15
    slow_days: float = 60
    drainage_days: float = 35
    # The share of time spent below the yield threshold. Zero is an exponential law with no threshold.
    resting: float = 0.68
    exponent: float = 1.3
    # The share of all movement that is steady creep.
    creep: float = 0.15
    inertia_days: float = 5
    gain_drift: float = 0.25
    gain_days: float = 300
    gain_trend: float = 0.0
    flutter: float = 0.1
    # The largest episode's gain over the usual one, and how many regime changes come in a record.
    surge: float = 1.0
    shifts: float = 0.0
    # The share of all movement that comes in sudden slips.
    slips: float = 0.0
    # Shear dilates the soil and unloads the slide, so fast movement brakes itself: how hard, and for how long.
    braking: float = 0.0
    braking_days: float = 60
    # Rate strengthening: the speed, against a usual active one, at which velocity levels off.
    ceiling: float = 1e6
    # How far the yield threshold wanders from year to year, in standard deviations of the stress.
    threshold_drift: float = 0.0
    # How much a storm multiplies the speed of a slope that is already moving.
    storm_gain: float = 0.0
    # Movement comes in fits and starts: the spread of its logarithm from one tick to the next.
    jerkiness: float = 0.0

    @classmethod
    def draw(cls, random: Generator, kind: str) -> "Slope":
        def chance(share: float) -> bool:
            return random.random() < share

        leaning, resting, creep = {
            "reservoir": (
                (2, 1, 1.2, 1.2, 0.3, 0.5),
                chance(0.7) * random.uniform(0.4, 0.85),
                between(random, 0.03, 0.6),
            ),
            "earthflow": ((0.8, 4, 0, 0, 0.3, 0.4), 1 - between(random, 0.01, 0.4), between(random, 0.0005, 0.1)),
            "rockslide": (
                (1.5, 1.2, 0, 0, 0.4, 0.8),
                chance(0.35) * random.uniform(0.3, 0.95),
                between(random, 0.02, 0.6),
            ),
        }.get(kind, ((0.5, 2, 0, 0, 0.7, 1), 0.0, random.uniform(0, 1)))
        shares = random.gamma(np.array(leaning) + 1e-9)
        if chance(0.15):
            # Many slopes answer mostly to something that nobody measures.
            shares[-1] += shares.sum() * between(random, 0.5, 4)
        calm = 0.4 if kind in ("creep", "stable") else 1
        return cls(
            shares=tuple(shares / shares.sum()),
            quick_days=between(random, 4, 40) if kind == "reservoir" else between(random, 0.7, 15),
            slow_days=between(random, 15, 150),
            drainage_days=between(random, 8, 80),
            resting=resting,
            exponent=random.uniform(0.6, 1.7) if resting else random.uniform(0.3, 1.5) * calm,
            creep=creep,
            inertia_days=between(random, 0.1, 15),
            gain_drift=between(random, 0.15, 1.2) * calm,
            gain_days=between(random, 60, 1200),
            gain_trend=random.normal(-0.07, 0.22) * calm**0.5 * chance(0.7),
            flutter=between(random, 0.03, 0.6),
            surge=between(random, 2, 15) if chance(0.45 * calm) else 1,
            shifts=chance(0.45) * 1.5,
            slips=chance(0.45) * between(random, 0.02, 0.4),
            braking=chance(0.8 if kind == "earthflow" else 0.45) * between(random, 0.3, 6),
            braking_days=between(random, 15, 250),
            ceiling=between(random, 0.7, 8),
            threshold_drift=between(random, 0.08, 0.9),
            storm_gain=chance(0.5) * between(random, 0.1, 0.7) * calm,
            jerkiness=chance(0.65) * between(random, 0.1, 0.9),
        )


def pore_pressures(random: Generator, slope: Slope, weather: Weather, tick_days: float) -> tuple[Array, Array]:
    """The quick and the slow store, standardised. Dry soil must fill before the slow one is recharged."""
    water = weather.rain + weather.snowmelt
    drying = random.uniform(0, 0.7) * water.mean() * np.maximum(weather.temperature, 0) / 15
    deficit = store(drying - water)
    recharge = np.maximum(water - drying + np.diff(deficit, prepend=0), 0) + 0.15 * water
    slow = lagged(lagged(recharge, slope.slow_days / tick_days), between(random, 0.5, 25) / tick_days)
    return standard(lagged(water, slope.quick_days / tick_days)), standard(slow)


def stress(random: Generator, slope: Slope, weather: Weather, pressures: tuple[Array, Array], years: Array) -> Array:
    tick_days = (years[1] - years[0]) * YEAR_DAYS
    trapped = lagged(weather.reservoir, slope.drainage_days / tick_days, weather.reservoir[0]) - weather.reservoir
    parts = [
        *pressures,
        standard(np.maximum(trapped, 0)),
        standard(-lagged(weather.reservoir, between(random, 1, 25) / tick_days)),
        standard(
            np.cos(2 * np.pi * (years - (random.normal(0.54, 0.04) if slope.shares[2] > 1e-6 else random.random())))
        ),
        lagged(wander(random, len(years), between(random, 5, 200) / tick_days), between(random, 0.3, 10) / tick_days),
    ]
    return standard(np.array(slope.shares) @ np.array(parts))


def gain(random: Generator, slope: Slope, count: int, tick_days: float) -> Array:
    """How strongly the slope answers, which drifts, shifts and sometimes surges once."""
    days = np.arange(count) * tick_days
    log_gain = slope.gain_drift * lagged(wander(random, count, slope.gain_days / tick_days), 15 / tick_days, 0)
    log_gain += np.clip(slope.gain_trend * (days - days.mean()) / YEAR_DAYS, -2, 2)
    for _ in range(random.poisson(slope.shifts)):
        since = (days - random.uniform(0, days[-1])) / between(random, 2, 90)
        log_gain += np.clip(random.standard_t(3) - 0.2, -5, 2.5) * (1 + np.tanh(since)) / 2
    since = days - days[-1] * random.beta(1, 2.2)
    width = np.where(since < 0, between(random, 10, 120), between(random, 30, 250))
    return np.exp(log_gain) * (1 + (slope.surge - 1) * np.exp(-np.abs(since) / width))


def velocity(random: Generator, slope: Slope, load: Array, answer: Array, tick_days: float) -> Array:
    """Movement in each tick, with a mean of about one."""
    count = len(load)
    load = load + slope.threshold_drift * wander(random, count, 300 / tick_days)
    if slope.resting:
        driven = np.maximum(load - np.quantile(load[:: max(1, count // 400)], slope.resting), 0) ** slope.exponent
    else:
        driven = np.exp(slope.exponent * np.minimum(load, 4))
    driven = slope.ceiling * np.tanh(driven * (1 - slope.resting) / (driven.mean() + 1e-12) / slope.ceiling)
    if slope.braking:
        spent = lagged(driven, slope.braking_days / tick_days, 0)
        driven = driven * np.exp(-slope.braking * spent / (2 * spent.std() + spent.mean() + 1e-12))
    driven = driven / (driven.mean() + 1e-12)
    moving = (1 - slope.creep) * driven * answer + slope.creep * answer ** random.uniform(0, 1)
    moving = moving * np.exp(slope.flutter * wander(random, count, between(random, 0.7, 20) / tick_days))
    moving = lagged(moving, slope.inertia_days / tick_days, moving[0])
    if slope.slips:
        rate = min(between(random, 2, 30) / count, 0.3)
        slips = (random.random(count) < rate * driven) * random.lognormal(-0.5, 1, count) * slope.slips / rate
        moving += lagged(slips * answer, between(random, 0.2, 8) / tick_days, 0)
    moving *= np.exp(slope.jerkiness * wander(random, count, between(random, 0.1, 1.5)))
    return moving / moving.mean()


def tertiary_creep(elapsed: Array, duration: float, alpha: float) -> Array:
    """Voight's law: displacement beyond steady creep at unit speed, `elapsed` after an onset `duration` before failure.

    With alpha = 2 inverse velocity falls in a straight line to zero at the failure.
    """
    left = 1 - np.clip(elapsed / duration, 0, 1 - 1e-6)
    power = 1 - 1 / (alpha - 1)
    travelled = -np.log(left) if abs(power) < 1e-6 else (1 - left**power) / power
    return duration * (travelled - (1 - left))
