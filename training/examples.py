"""Simulated records cut at origins, with what was read afterwards."""

from dataclasses import fields

import numpy as np
from numpy.random import Generator

from landslide_cli.config.data import AMOUNTS
from landslide_cli.methods.series import Array, bridge, ratio, windows
from landslide_cli.models import neighbours
from landslide_cli.models.auto.features import Features, describe
from landslide_cli.models.auto.network import TRAINED_HORIZON
from landslide_cli.models.history import History
from landslide_cli.models.response.outlook import expect
from landslide_cli.simulation.slope import KINDS
from landslide_cli.steps import Step
from training.sites import draw_drivers, draw_site

STEPS = {
    "month": 0.32, "day": 0.29, "week": 0.15, "12 days": 0.09, "6 days": 0.02, "2 weeks": 0.02, "3 days": 0.015,
    "3 months": 0.02, "year": 0.005, "6 hours": 0.015, "hour": 0.03, "10 minutes": 0.0125, "10 seconds": 0.0125,
}  # fmt: skip
SITES, ORIGINS, HORIZONS = 12, 12, 5
# Most batches look no further than users mostly do, which is quicker.
USUAL_HORIZON, FAR_SHARE = 16, 0.15
TOLD_SHARE = 0.5
FEWEST_READINGS = 4


def severity(drivers: Array, kinds: tuple[str, ...], span: int) -> Array:
    """By step: how unusual the next `span` steps of the drivers are, with a mean of one for each."""
    total = np.zeros(drivers.shape[1])
    for kind, series in zip(kinds, bridge(drivers)):
        running = np.cumsum(series) if kind in AMOUNTS else series
        change = np.append(running[span:], [running[-1]] * span) - running
        total += ratio(change**2, np.mean(change**2))
    return total


def draw_origins(random: Generator, readings: Array, weather: Array, told: Array) -> tuple[Array, Array] | None:
    """Points and steps. Nothing that the model cannot see has a say, so the choice biases no forecast."""
    usable = np.argwhere(~np.isnan(readings) & (np.cumsum(~np.isnan(readings), axis=1) >= FEWEST_READINGS))
    usable = usable[usable[:, 1] < readings.shape[1] - 1]
    if len(usable) < ORIGINS:
        return None
    points, steps = usable.T
    # Scores are ruled by the times when a slope moves, and scenarios are about storms and drawdowns.
    pace = np.abs(np.nan_to_num(readings[points, steps] - readings[points, steps - 3]))
    interest = 1 + np.minimum(pace / (pace.mean() + 1e-12), 20) / 2
    weights = (interest, interest + np.minimum(weather[steps], 30))
    plain, stormy = (random.choice(len(usable), ORIGINS, p=each / each.sum()) for each in weights)
    chosen = np.where(told, stormy, plain)
    return points[chosen], steps[chosen]


def cut_site(random: Generator, step: Step, kind: str, kinds: tuple[str, ...], horizon: int) -> list[Array] | None:
    """By origin: the readings, the drivers and their future where told, the neighbours' pace, and later readings."""
    readings, gross, drivers = draw_site(random, step, kind, kinds)
    alike = random.random((ORIGINS, 1)) < 0.85
    told = np.where(alike, random.random((ORIGINS, 1)), random.random((ORIGINS, len(kinds)))) < TOLD_SHARE
    weather = severity(drivers, kinds, 3 if step.days > 20 else 7)
    if not (chosen := draw_origins(random, readings, weather, told.all(axis=1))):
        return None
    point, origin = chosen
    points, length = len(readings), step.context

    # The quality rules withdraw most gross errors, but never the newest reading.
    cleaned = np.where(gross & (random.random(gross.shape) < 0.85), np.nan, readings)
    past = windows(cleaned, point, origin, length)
    past[:, -1] = readings[point, origin]
    everyone = windows(cleaned, np.tile(np.arange(points), ORIGINS), origin.repeat(points), neighbours.SPAN + 1)
    paces = neighbours.pace(everyone)
    total = neighbours.tally(paces).reshape(ORIGINS, points, 2, -1).sum(axis=1)
    others = neighbours.others(total, paces[np.arange(ORIGINS) * points + point])
    forcing = np.empty((ORIGINS, len(kinds), length + horizon))
    for index in range(len(kinds)):
        forcing[:, index] = windows(drivers, np.full(ORIGINS, index), origin + horizon, length + horizon)
    forcing[..., length:][~told] = np.nan
    # Some monitoring has only just begun.
    for row in np.flatnonzero(random.random(ORIGINS) < 0.05):
        first = length - random.integers(6, 40)
        past[row, :first] = forcing[row, :, :first] = np.nan
    return [past, forcing, others, windows(readings, point, origin + horizon, horizon)]


def draw_histories(random: Generator) -> tuple[History, Array]:
    """A batch of origins that share a step and kinds of driver, and the readings that followed them."""
    step = Step.parse(random.choice(list(STEPS), p=np.array(list(STEPS.values())) / sum(STEPS.values())))
    kind = random.choice(KINDS, p=[0.5, 0.15, 0.17, 0.12, 0.06] if step.days > 20 else [0.14, 0.2, 0.3, 0.24, 0.12])
    kinds, length = draw_drivers(random, kind), step.context
    horizon = TRAINED_HORIZON if random.random() < FAR_SHARE else USUAL_HORIZON
    parts = filter(None, (cut_site(random, step, kind, kinds, horizon) for _ in range(SITES)))
    past, forcing, others, later = (np.concatenate(part) for part in zip(*parts))
    return History(step, past, forcing[..., :length], forcing[..., length:], kinds, others), later


def draw_examples(seed: tuple[int, int]) -> dict[str, Array]:
    """Features and answers at a few horizons of each origin, the short ones most often."""
    random = np.random.default_rng(seed)
    history, later = draw_histories(random)
    expected = expect(history)
    features, _ = describe(history, expected)
    answer = (later - history.readings[:, -1:]) / np.where(history.unit == 0, np.nan, history.unit)[:, None]
    steps = np.arange(1, history.horizon + 1)
    usual_reach = (6 if history.step.days > 20 else 14) * history.horizon / USUAL_HORIZON
    liking = ~np.isnan(answer) / (1 + (steps / usual_reach) ** 3)
    chosen = np.argsort(-liking / random.exponential(size=liking.shape), axis=1)[:, :HORIZONS]
    rows = np.arange(len(history))[:, None]
    examples = {field.name: getattr(features, field.name)[rows, chosen] for field in fields(Features)[1:]}
    examples |= {"record": features.record, "answer": answer[rows, chosen]}
    examples["effect"] = np.abs(expected.given.mean - expected.usual.mean)[rows, chosen]
    # An origin near the end of its record has fewer answers, and must stay: its slope may be about to fail.
    keep = ~np.isnan(examples["answer"][:, 0])
    small = ("record", "ahead", "forcing", "given")
    return {name: values[keep].astype(np.float16 if name in small else np.float32) for name, values in examples.items()}
