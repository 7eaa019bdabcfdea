"""Slopes that keep to a law: their movement is a plain function of their drivers, times a gain that wanders."""

import numpy as np
from numpy.random import Generator

from landslide_cli.methods.series import Array, delay
from landslide_cli.simulation.processes import between, lagged, standard, wander
from landslide_cli.simulation.weather import Weather
from landslide_cli.steps import YEAR_DAYS


def yielding(random: Generator, load: Array) -> Array:
    """Velocity under a load: in proportion, past a threshold, exponential, or levelling off."""
    shape = random.choice(["proportional", "threshold", "exponential", "saturating"], p=[0.3, 0.45, 0.17, 0.08])
    if shape == "exponential":
        return np.exp(random.uniform(0.3, 1.3) * np.minimum(standard(load), 4))
    moving = 1 if shape == "proportional" else random.uniform(0.14, 0.84) ** 2
    excess = np.maximum(load - np.quantile(load, 1 - moving), 0)
    if shape == "saturating":
        return np.tanh(excess / (between(random, 1, 4) * excess.std() + 1e-12))
    return excess ** (1 if random.random() < 0.6 else random.uniform(0.7, 2))


def seeping(random: Generator, values: Array, tick_days: float, longest_days: float) -> Array:
    """What reaches the shear zone: at once, through one store or two, and sometimes late."""
    if random.random() < 0.2:
        return delay(values, int(random.random() < 0.3))
    memory = max(between(random, 0.5, longest_days) / tick_days, 0.2) if tick_days >= 1 else between(random, 1, 100)
    stored = lagged(values, memory)
    if random.random() < 0.25:
        stored = lagged(stored, memory * random.uniform(0.1, 1))
    return delay(stored, int(between(random, 1, 2 + 8 / max(tick_days, 1)))) if random.random() < 0.25 else stored


def answer_to(random: Generator, load: Array, tick_days: float, longest_days: float) -> Array:
    """Mostly the slope yields to what has seeped in. Sometimes only a heavy load gets in at all."""
    if random.random() < 0.8:
        return yielding(random, seeping(random, load, tick_days, longest_days))
    heavy = np.maximum(load - load.mean() - random.uniform(0, 2.5) * load.std(), 0)
    return seeping(random, heavy, tick_days, longest_days)


def reservoir_push(random: Generator, level: Array, tick_days: float) -> Array:
    cause = random.choice(["drawdown", "trapped head", "low water", "high water"], p=[0.45, 0.28, 0.21, 0.06])
    if cause == "drawdown":
        return answer_to(random, np.maximum(delay(level) - level, 0), tick_days, 30)
    if cause == "trapped head":
        return yielding(random, np.maximum(lagged(level, between(random, 3, 80) / tick_days, level[0]) - level, 0))
    return yielding(random, seeping(random, level if cause == "high water" else -level, tick_days, 15))


def breathing(random: Generator, level: Array, tick_days: float) -> Array:
    """Standardised reversible movement, of either sign: rock that expands, or a dam that leans under its water."""
    inside = standard(level if random.random() < 0.4 else lagged(level, between(random, 0.5, 50) / max(tick_days, 0.3)))
    return random.choice([-1, 1]) * standard(inside + (random.random() < 0.3) * random.normal(0, 0.15) * inside**2)


def elastic_movement(random: Generator, weather: Weather, kinds: tuple[str, ...], tick_days: float) -> Array:
    """The position of a dam, a wall or a rock tower, which follows its water and warmth, measured or not.

    It is large against a creep of one a tick.
    """
    loads = [weather.temperature] * int(random.integers(1, 3)) + [weather.reservoir] * 2 * ("reservoir" in kinds)
    position = np.sum([between(random, 0.1, 1) * breathing(random, load, tick_days) for load in loads], axis=0)
    return standard(position) * between(random, 100, 20_000) / max(tick_days, 0.1)


def changing_answer(random: Generator, count: int, tick_days: float) -> Array:
    """How strongly a slope answers its drivers, while its creep stays as it is. Most keep one answer."""
    through, years = np.linspace(-1, 0, count), np.arange(count) * max(tick_days, 0.3) / YEAR_DAYS + random.random()
    way = random.choice(["kept", "gradual", "sudden", "yearly", "seasonal"], p=[0.6, 0.17, 0.1, 0.07, 0.06])
    if way == "gradual":
        # A shear zone weakens with each season, or a new bank settles.
        return np.exp(random.normal(0, 1.3) * through)
    if way == "sudden":
        return np.exp(random.normal(-0.2, 1) * (through > -random.random()))
    if way == "yearly":
        return lagged(random.lognormal(0, between(random, 0.2, 1), int(years[-1]) + 1)[years.astype(int)], 2, 1)
    # Frozen or dry ground takes in little.
    return np.exp((way == "seasonal") * between(random, 0.4, 2) * np.sin(2 * np.pi * years))


def lawful_movement(
    random: Generator, weather: Weather, head: Array, kinds: tuple[str, ...], tick_days: float
) -> tuple[Array, Array]:
    """Irreversible velocity with a mean of one, and reversible position, by tick. Some of the `kinds` do nothing."""
    count, reversible = len(head), np.zeros(len(head))
    pushes = []
    for kind in (kind for kind in kinds if random.random() < (0.8 if len(kinds) == 1 else 0.62)):
        series = head if kind == "groundwater" else getattr(weather, kind, weather.temperature)
        if random.random() < {"temperature": 0.75, "other": 0.5, "reservoir": 0.2, "groundwater": 0.1}.get(kind, 0):
            reversible += breathing(random, series, tick_days) * between(random, 5, 2_000) / max(tick_days, 0.1)
        elif kind == "reservoir":
            pushes.append(reservoir_push(random, series, tick_days))
        else:
            sign = random.choice([-1, 1], p=[0.25, 0.75]) if kind in ("temperature", "other") else 1
            longest = 15 if kind == "groundwater" else 90
            pushes.append(answer_to(random, sign * series, tick_days, longest))
    pushes = [push / (push.mean() + 1e-12) for push in pushes]
    driven = sum((push * between(random, 0.3, 3) for push in pushes), np.zeros(count))
    if len(pushes) > 1 and random.random() < 0.2:
        # Rain counts for more while the water is low.
        driven = (pushes[0] + 0.3) * (pushes[1] + 0.3)
    driven = driven * changing_answer(random, count, tick_days)
    velocity = driven / (driven.mean() + 1e-12) + between(random, 0.02, 3)
    gain = between(random, 0.02, 0.45) * wander(random, count, between(random, 40, 800) / max(tick_days, 0.3))
    flutter = (random.random() < 0.4) * between(random, 0.03, 0.3) * wander(random, count, between(random, 0.3, 10))
    velocity *= np.exp(gain + flutter)
    return velocity / velocity.mean(), reversible
