"""The terms from which a slope's law of movement is chosen. Each is a velocity, to be multiplied by a gain."""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from landslide_cli.methods.series import Array, ratio
from landslide_cli.models.response.courses import Course

# Memories in steps, each about two and a half times the last: a mix of two neighbours stands in for any between.
MEMORIES = (0, 0.8, 2, 5, 12, 30, 80)
# A memory is tried only if the steps in view hold this many of it.
MEMORIES_IN_VIEW = 14
# Water may take this many steps to reach the shear zone. Each goes with the memory at its side.
DELAYS = ((2, 0.8), (3, 5), (4, 2), (7, 2))
# Thresholds, in standard deviations above the mean. Several together bend a straight law into a curve.
WET = (-0.2, 0.5, 1.4)
HEADS = (-2.5, -1, -0.3, 0.3, 0.9, 1.5, 2.2)
LEVELS = (-1.5, -0.5, 0.3, 1)
# Some slopes move only in the worst few days of a record. No mix stands in for such a threshold, nor for the memory
# that goes with it, so more of both are tried.
VERY_WET, MEMORIES_BETWEEN = (2.1, 2.9), (3.2, 8, 19, 50)
HIGH_HEADS, LOW_LEVELS = (1.2, 1.85, 2.6, 3), (0.65, 1.4, 1.9)
FAST_FALL = (0.7, 1.8)
# The record must have passed a threshold by this many standard deviations, or it says nothing of the gain beyond.
PASSED_BY = 0.7
# Limits within one step. A record has few falls and storms that pass them, so a near miss is not mended by a mix.
CRITICAL_FALL, HEAVY = (0.3, 0.8, 1.3, 1.9), (1.2, 2.4, 3.8)
# The seasonal step is a bell of this standard deviation, as a share of the year, in any of twelve months.
STEP_WIDTH, MONTHS = 0.065, 12
NO_DRIVER = -1


class Effect(StrEnum):
    CREEP = "steady creep"
    SEASONAL_STEP = "seasonal step"
    SEASONAL_CYCLE = "seasonal cycle"
    AMOUNT = "amount"
    AMOUNT_ABOVE = "amount above"
    AMOUNT_UP_TO = "amount up to"
    HEAVY_AMOUNT = "heavy amount"
    DRAWDOWN = "drawdown"
    DRAWDOWN_ABOVE = "drawdown above"
    FAST_DRAWDOWN = "fast drawdown"
    TRAPPED_HEAD = "trapped head"
    RISE = "rise"
    LEVEL_ABOVE = "level above"
    LEVEL_BELOW = "level below"
    REVERSIBLE = "reversible"


# All the others can only push the slope on.
EITHER_WAY = (Effect.CREEP, Effect.SEASONAL_CYCLE, Effect.REVERSIBLE)


class Term(NamedTuple):
    effect: Effect
    memory: float = 0.0  # steps
    lag: float = 0.0  # steps
    threshold: Array | float = np.nan  # by row, in the scaled driver's terms
    driver: int = NO_DRIVER


Terms = Iterator[tuple[Term, Course]]


def irreversible(terms: list[Term]) -> Array:
    return np.array([term.effect != Effect.REVERSIBLE for term in terms])


def pushing(terms: list[Term]) -> Array:
    """The terms that push the slope on, and whose gains drift together."""
    return np.array([term.effect not in EITHER_WAY for term in terms])


def memories_for(length: int) -> list[float]:
    return [memory for memory in MEMORIES if memory * MEMORIES_IN_VIEW <= length]


def thresholds(course: Course, present: Array, heights: tuple[float, ...]) -> list[Array]:
    """Levels by row, at some standard deviations above the mean of the measured past, but well below its peak."""
    measured = course.past * present
    count = present.sum(axis=1)
    mean = ratio(measured.sum(axis=1), count)
    spread = np.sqrt(np.maximum(ratio(np.vecdot(measured, measured), count) - mean**2, 0))
    highest = course.past.max(axis=1) - PASSED_BY * spread
    return [np.minimum(mean + height * spread, highest) for height in heights]


def rain_terms(rain: Course, present: Array, memories: list[float]) -> Terms:
    """Pore pressure is a fading mean of the rain. It acts at once or after seeping down, and often past a threshold."""
    pressures = [(memory, 0.0, rain.faded(memory)) for memory in memories]
    seeped = [(memory, memory, pressure.faded(memory)) for memory, _, pressure in pressures[2::2]]
    for memory, lag, pressure in [*pressures, (0.0, 1.0, rain.earlier()), *seeped]:
        yield Term(Effect.AMOUNT, memory, lag), pressure
        for threshold in thresholds(pressure, present, WET[1:2] if lag else WET):
            threshold = np.maximum(threshold, 0)
            yield Term(Effect.AMOUNT_ABOVE, memory, lag, threshold), pressure.above(threshold)
    between = [(memory, 0.0, rain.faded(memory)) for memory in MEMORIES_BETWEEN if memory < memories[-1]]
    for stores, heights in ((pressures[1:], VERY_WET), (between, (WET[-1], *VERY_WET))):
        for memory, _, pressure in stores:
            for threshold in thresholds(pressure, present, heights):
                yield Term(Effect.AMOUNT_ABOVE, memory, threshold=threshold), pressure.above(threshold)
    # Once the ground is full, the rest runs off.
    for memory, _, pressure in pressures[1:5]:
        (threshold,) = thresholds(pressure, present, WET[1:2])
        yield Term(Effect.AMOUNT_UP_TO, memory, threshold=threshold), pressure - pressure.above(threshold)
    yield from delayed_terms(Effect.AMOUNT, rain, memories)
    # Light rain may never reach the shear zone.
    yield from stored_excess(Effect.HEAVY_AMOUNT, rain, thresholds(rain, present, HEAVY), memories)


def delayed_terms(effect: Effect, course: Course, memories: list[float]) -> Terms:
    for lag, memory in DELAYS:
        # Weeks and months are longer than any such delay, and their records have no long memories.
        if lag < memories[-1] / 4:
            yield Term(effect, memory, lag), course.faded(memory).earlier(lag)


def stored_excess(effect: Effect, course: Course, limits: list[Array], memories: list[float]) -> Terms:
    """Only what passes a limit within a step enters the store, and it then acts for as long as the store drains."""
    for limit in limits:
        excess = course.above(limit)
        for memory in memories[2:5]:
            yield Term(effect, memory, threshold=limit), excess.faded(memory)


def reservoir_terms(level: Course, present: Array, memories: list[float]) -> Terms:
    """A falling level leaves water trapped in the bank, and a low one no longer holds up the toe."""
    fall = (-level.change()).above(0)
    yield Term(Effect.DRAWDOWN, lag=1), fall.earlier()
    for memory in memories[:6]:
        yield Term(Effect.DRAWDOWN, memory), fall.faded(memory)
    yield from delayed_terms(Effect.DRAWDOWN, fall, memories)
    for memory in memories[:5:2]:
        recent_fall = fall.faded(memory)
        for threshold in thresholds(recent_fall, present, FAST_FALL):
            yield Term(Effect.DRAWDOWN_ABOVE, memory, threshold=threshold), recent_fall.above(threshold)
    # The bank may drain as fast as the reservoir falls, up to a critical rate.
    yield from stored_excess(Effect.FAST_DRAWDOWN, fall, thresholds(fall, present, CRITICAL_FALL), memories)
    for memory in memories[2:]:
        head = level.faded(memory) - level
        for threshold in (np.zeros(len(present)), *thresholds(head, present, FAST_FALL)):
            threshold = np.maximum(threshold, 0)
            yield Term(Effect.TRAPPED_HEAD, memory, threshold=threshold), head.above(threshold)
    for depth in thresholds(-level, present, (*LEVELS, *LOW_LEVELS)):
        yield Term(Effect.LEVEL_BELOW, threshold=-depth), (-level).above(depth)
    yield from reversible_terms(level, memories[:5:2])
    # Some slopes move when their toe is drowned.
    yield Term(Effect.RISE, memories[2]), level.change().above(0).faded(memories[2])
    for height in LEVELS[1:3]:
        yield Term(Effect.LEVEL_ABOVE, threshold=height), level.above(height)


def groundwater_terms(head: Course, present: Array, memories: list[float]) -> Terms:
    for height in thresholds(head, present, (*HEADS, *HIGH_HEADS)):
        yield Term(Effect.LEVEL_ABOVE, threshold=height), head.above(height)
    for memory in memories[2:5]:
        deeper = head.faded(memory)
        for height in thresholds(deeper, present, HEADS[1::2]):
            yield Term(Effect.LEVEL_ABOVE, memory, threshold=height), deeper.above(height)
    for memory in memories[:4:2]:
        yield Term(Effect.RISE, memory), head.change().above(0).faded(memory)
    yield from reversible_terms(head, memories[:1])


def level_terms(level: Course, _: Array, memories: list[float]) -> Terms:
    """Temperature, or a driver of no stated kind, may act in either direction."""
    yield from reversible_terms(level, memories)
    for memory in memories[::3] if len(memories) < 6 else (0, *memories[3:6]):
        inside = level.faded(memory)
        for height in LEVELS[::2]:
            yield Term(Effect.LEVEL_ABOVE, memory, threshold=height), inside.above(height)
            yield Term(Effect.LEVEL_BELOW, memory, threshold=-height), (-inside).above(height)
    yield Term(Effect.RISE), level.change().above(0)
    yield Term(Effect.DRAWDOWN), (-level.change()).above(0)


def reversible_terms(level: Course, memories: list[float]) -> Terms:
    """Position follows the level and comes back with it, as a crack opens in the cold."""
    for memory in memories:
        yield Term(Effect.REVERSIBLE, memory), level.faded(memory).change()


TERMS_BY_KIND = {
    "rain": rain_terms,
    "snowmelt": rain_terms,
    "reservoir": reservoir_terms,
    "groundwater": groundwater_terms,
    "temperature": level_terms,
    "other": level_terms,
}


def calendar_terms(length: int, horizon: int, season: float) -> Terms:
    """Creep, and what comes back every year (every day, for shorter steps) with no driver to explain it."""
    steps = Course(np.arange(1.0 - length, 1)[None], np.arange(1.0, horizon + 1)[None, None])
    yield Term(Effect.CREEP), steps.apply(np.ones_like)
    if season < 4:
        return
    angle = steps.apply(lambda step: 2 * np.pi * step / season)
    for turns in (1, 2) if season > 4 else (1,):
        for wave in (np.sin, np.cos):
            yield Term(Effect.SEASONAL_CYCLE), Course(wave(turns * angle.past), wave(turns * angle.ahead))
    for month in range(MONTHS):
        peak = 2 * np.pi * month / MONTHS
        bell = (np.exp((np.cos(each - peak) - 1) / (2 * np.pi * STEP_WIDTH) ** 2) for each in (angle.past, angle.ahead))
        yield Term(Effect.SEASONAL_STEP, lag=month / MONTHS * season), Course(*bell)
