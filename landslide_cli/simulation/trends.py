"""Speeds that follow a course of their own, whatever the weather. Each is by step, and is about one at rest."""

import numpy as np
from numpy.random import Generator

from landslide_cli.methods.series import Array
from landslide_cli.simulation.processes import between, lagged, standard, wander


def steady(random: Generator, count: int, _: float) -> Array:
    """Creep that holds, or changes evenly over the whole record."""
    return np.exp((random.random() < 0.4) * random.normal(0, 0.8) * np.linspace(-1, 1, count))


def relaxing(random: Generator, count: int, _: float) -> Array:
    """Primary creep: an earthquake or a cut starts the slope, which slows exponentially or by a power of time."""
    speed = np.ones(count)
    for start in random.uniform(0, count, random.integers(1, 4)):
        since = (np.arange(count) - start) / between(random, 2, 80)
        after = np.maximum(since, 0)
        fading = np.exp(-after) if random.random() < 0.6 else (1 + 3 * after) ** -random.uniform(0.6, 1.3)
        speed += (since >= 0) * fading * between(random, 3, 500)
    return speed


def failing(random: Generator, count: int, _: float) -> Array:
    """Tertiary creep to the end of the record: by Voight's law, by even doublings, or by a power of time."""
    duration = between(random, 6, min(count, 300))
    elapsed = np.clip((np.arange(count) - count + duration) / duration, 0, 1)
    law = random.choice(["Voight", "doubling", "power"], p=[0.5, 0.3, 0.2])
    if law == "Voight":
        return (1 - elapsed) ** (-1 / random.uniform(0.7, 1.3))
    return (
        between(random, 10, 5_000) ** elapsed
        if law == "doubling"
        else 1 + between(random, 3, 100) * elapsed ** random.uniform(1, 3)
    )


def surviving(random: Generator, count: int, _: float) -> Array:
    """Accelerations that peak and die away."""
    speed = np.ones(count)
    for peak in random.uniform(0, count, random.integers(1, 5)):
        since = (np.arange(count) - peak) / between(random, 1.5, 40)
        rising = np.exp(-(np.abs(since) ** random.uniform(1, 2)))
        speed += between(random, 2, 100) * np.where(since < 0, rising, np.exp(-np.abs(since) / between(random, 0.2, 4)))
    return speed


def seasonal(random: Generator, count: int, season: float) -> Array:
    """The same step or swell every year, as on a rock glacier. The first may be far the largest."""
    cycles = np.arange(count) / (season or 24) + random.random()
    sizes = random.lognormal(0, between(random, 0.03, 0.6), int(cycles[-1]) + 1)
    sizes[random.integers(min(2, len(sizes)))] *= between(random, 1.5, 6) if random.random() < 0.4 else 1
    sizes *= np.exp((random.random() < 0.3) * between(random, 0.1, 0.6) * wander(random, len(sizes), 4))
    peak = 0.5 + between(random, 0.003, 0.05) * random.standard_normal(len(sizes))
    width = between(random, 0.04, 0.2) * np.where(cycles % 1 > 0.5, random.uniform(1, 1.6), 1)
    year = cycles.astype(int)
    return 1 + between(random, 0.5, 60) * sizes[year] * np.exp(-(((cycles % 1 - peak[year]) / width) ** 2) / 2)


def shifting(random: Generator, count: int, _: float) -> Array:
    """Spells of even speed, some of them at rest, as when a slope is cut, loaded or drained."""
    spell = np.cumsum(random.random(count) < between(random, 1.5, 12) / count)
    speeds = random.lognormal(0, between(random, 0.3, 1.5), spell[-1] + 1)
    speeds *= random.random(len(speeds)) > random.uniform(-0.3, 0.6)
    return lagged(speeds[spell], between(random, 0.2, 10), speeds[0]) + 0.01


def restless(random: Generator, count: int, _: float) -> Array:
    """Speed that swells and fades on every scale of time at once, and may stop when it is low."""
    memories = np.geomspace(between(random, 0.5, 5), between(random, 20, count), 3)
    sizes = memories ** random.uniform(0, 0.7)
    swell = standard(sizes @ np.array([wander(random, count, memory) for memory in memories]))
    swell = standard(lagged(swell, between(random, 0.2, 10), swell[0]))
    if random.random() < 0.3:
        return 3 * np.maximum(swell - random.uniform(-1, 1.2), 0) ** random.uniform(1, 2) + between(random, 0.002, 0.3)
    return np.exp(between(random, 0.2, 1.5) * swell)


def swaying(random: Generator, count: int, _: float) -> Array:
    """Ground that heaves and settles, or a line of sight that sees little of the slide: it may go either way."""
    sway = between(random, 0.3, 2) * wander(random, count, between(random, 2, count / 3))
    return random.random() + sway + between(random, 0.3, 5) * wander(random, count, between(random, 0.1, 2))


TRENDS = {
    steady: 0.1, relaxing: 0.1, failing: 0.1, surviving: 0.07, seasonal: 0.25, shifting: 0.1, restless: 0.19,
    swaying: 0.09,
}  # fmt: skip


def trend_speed(random: Generator, count: int, season: float) -> Array:
    course = list(TRENDS)[random.choice(len(TRENDS), p=list(TRENDS.values()))]
    flutter = (random.random() < 0.6) * between(random, 0.02, 0.3) * wander(random, count, between(random, 1, 100))
    return course(random, count, season) * np.exp(flutter)
