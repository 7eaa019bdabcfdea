"""What the network reads of the drivers themselves, so that it can answer to them where no law is proven."""

from typing import NamedTuple

import numpy as np

from landslide_cli.config.data import AMOUNTS
from landslide_cli.methods.series import Array, correlation, delay, pool, ratio
from landslide_cli.models.drivers import Forcing
from landslide_cli.models.history import History
from landslide_cli.models.response.courses import Course
from landslide_cli.steps import Step

GROUPS = {"water": AMOUNTS, "reservoir": ("reservoir",), "groundwater": ("groundwater",)}
CHANNELS = 4
RECORD_WIDTH = 61
# Long records are compared in this many blocks: over a few steps, movement stands out from noise.
BLOCKS = 144
# A quick answer shows only step by step, and is looked for in so many of the latest.
LATEST_STEPS = 144


class DriverFeatures(NamedTuple):
    record: Array  # (row, feature)
    ahead: Array  # (row, horizon, feature): of the usual future
    forcing: Array  # (row, horizon, feature): how much worse the given future is


def describe_drivers(history: History, drivers: list[Forcing]) -> dict[str, DriverFeatures]:
    block = max(1, history.readings.shape[1] // BLOCKS)
    moved, weight = pool(history.change, block), pool(history.measured.astype(float), block)
    typical = ratio((np.abs(moved) * weight).sum(axis=1), weight.sum(axis=1))[:, None]
    tamed = np.arcsinh(ratio(moved, typical))
    widths = [(RECORD_WIDTH,), (history.horizon, CHANNELS), (history.horizon, 2 * CHANNELS)]
    absent = DriverFeatures(*(np.zeros((len(history), *width)) for width in widths))
    members = {group: [driver for driver in drivers if driver.kind in kinds] for group, kinds in GROUPS.items()}
    return {
        group: describe_group(history, group, own, tamed, weight, block) if own else absent
        for group, own in members.items()
    }


def channels(group: str, course: Course, step: Step) -> list[Course]:
    """Four series, each higher when the slope is worse off."""
    # Memories of about 1, 5, 20 and 90 days, where the step can tell them apart.
    memories = np.clip(np.array([1, 5, 20, 90]) / step.days, [0.01, 0.8, 2, 5], [3, 12, 48, 200])
    if group == "water":
        return [course.faded(memory) for memory in memories]
    if group == "groundwater":
        high, higher = course.above(1).apply(lambda head: 2 * head), course.above(1.8).apply(lambda head: 3 * head)
        return [course, course.faded(memories[1]), high, higher]
    # The fall over two months, which makes a usual drawdown about one at any step.
    fall = (-course.change()).above(0).apply(lambda each: each * max(step.season / 6, 1))
    return [fall, fall.faded(memories[1]), fall.faded(memories[2]), -course]


def precedents(states: Array, now: Array, moved: Array, weight: Array) -> Array:
    """For each channel: how often it was at least as bad as now, and how the slope moved then and just after."""
    spread = states.std(axis=-1, keepdims=True) + 1e-6
    as_bad = np.clip((states[..., :-2] - now[..., None]) / spread * 2 + 1, 0, 1) * weight[:, None, :-2]
    outcomes = np.stack([np.ones_like(moved[:, 2:]), moved[:, :-2], (moved[:, 1:-1] + moved[:, 2:]) / 2], axis=-1)
    count, then, after = np.moveaxis(as_bad @ outcomes, -1, 0)
    return np.column_stack([np.log1p(count) / 2, then / (count + 0.5), after / (count + 0.5)])


def quick_answers(history: History, states: Array) -> Array:
    """For each channel: how the slope has lately moved with it, and changed speed with it, at once and a step later."""
    tamed, measured = np.arcsinh(history.change[:, -LATEST_STEPS:]), history.measured[:, -LATEST_STEPS:]
    states = states[..., -LATEST_STEPS:]
    lately = measured * np.exp(-np.arange(LATEST_STEPS)[::-1] / (LATEST_STEPS / 6))
    worsening, quickening = states - delay(states, 2), tamed - delay(tamed, 2)
    with_change = correlation(np.hstack([worsening, delay(worsening)]), quickening, measured)
    return np.column_stack([2 * correlation(states, tamed, lately), 3 * with_change])


def summaries(future: Array) -> Array:
    """The mean so far, and the mean of that, in which early steps count more: they have had time to act."""
    steps = np.arange(1, future.shape[-1] + 1)
    total = np.cumsum(future, axis=-1)
    means = np.concatenate([total / steps, np.cumsum(total, axis=-1) / np.cumsum(steps)], axis=1)
    return np.arcsinh(means).transpose(0, 2, 1)


def describe_group(
    history: History, group: str, members: list[Forcing], moved: Array, weight: Array, block: int
) -> DriverFeatures:
    """Drivers of one group are averaged here; the law has told them apart."""
    count = np.maximum(sum(driver.size > 0 for driver in members), 1)[:, None]
    past, usual, given, present = (
        sum(getattr(driver, name) for driver in members) / count for name in ("past", "usual", "given", "present")
    )
    courses = channels(group, Course(past, np.stack([usual, given], axis=1)), history.step)
    before, ahead = (
        np.stack([each.past for each in courses], axis=1),
        np.stack([each.ahead for each in courses], axis=1),
    )

    pooled = pool(before, block)
    weight = weight * pool(present, block)
    # The state of the driver when the slope was moving fast hints at its threshold.
    active = np.maximum(moved, 0) ** 3 * weight
    when_moving = ratio((pooled @ active[..., None])[..., 0], active.sum(axis=1, keepdims=True))
    year_ago = max(past.shape[1] - 1 - round(history.step.season), 0)
    levels = [before[..., -1], before[..., -2], before[:, 0, -6:-2], before[..., year_ago], when_moving]
    record = [
        np.arcsinh(np.column_stack(levels)),
        np.arcsinh(3 * (before[..., -1] - before[..., -2])),
        2 * correlation(pooled, moved, weight),
        2 * correlation(delay(pooled), moved, weight),
        quick_answers(history, before),
        np.arcsinh(before[:, 1:, -1] - before[:, 1:].max(axis=-1)),
        precedents(pooled, before[..., -1], moved, weight),
        present[:, -1],
        present[:, -24:].mean(axis=1),
    ]
    expected = summaries(ahead[:, :, 0])
    return DriverFeatures(np.column_stack(record), expected[..., :CHANNELS], summaries(ahead[:, :, 1]) - expected)
