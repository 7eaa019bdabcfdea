"""What instruments do to true displacement."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from landslide_cli.methods.series import Array, bridge
from landslide_cli.simulation.processes import between, lagged, wander


@dataclass(frozen=True)
class Instrument:
    """Sizes are multiples of `noise`; rates are per reading."""

    noise: float
    tail: float = 30
    coloured: float = 0.0
    colour_steps: float = 10
    # A monument wanders, and the errors of chained interferograms add up: the size of one step of a random walk.
    walking: float = 0.0
    thermal: float = 0.0
    changing: float = 0.0
    shared: float = 0.0
    rounding: float = 0.0
    spikes: float = 0.0
    offsets: float = 0.0
    gaps: float = 0.0
    outages: float = 0.0
    # A wire sticks and then catches up: how late its readings can be, in steps.
    sticking: float = 0.0
    # Publishers smooth and interpolate: a memory in steps, how many times over, and the real readings' spacing.
    smoothing: float = 0.0
    passes: int = 1
    interpolated: int = 1

    @classmethod
    def draw(cls, random: Generator, noise: float, published: bool = False) -> "Instrument":
        """A `published` record may have been smoothed more heavily than a live feed is."""

        def sometimes(share: float, low: float, high: float) -> float:
            return between(random, low, high) if random.random() < share else 0.0

        return cls(
            noise=noise,
            tail=between(random, 2.5, 30),
            coloured=sometimes(0.65, 0.2, 3),
            colour_steps=between(random, 1, 100),
            thermal=sometimes(0.35, 0.2, 3),
            changing=sometimes(0.6, 0.1, 0.6),
            shared=random.uniform(0, 0.8) * (random.random() < 0.6),
            rounding=sometimes(0.25, 0.3, 4),
            spikes=sometimes(0.3, 0.001, 0.02),
            offsets=sometimes(0.15, 0.001, 0.01),
            gaps=sometimes(0.3, 0.01, 0.4),
            outages=sometimes(0.25, 0.002, 0.02),
            sticking=sometimes(0.35, 0.15, 1.5),
            smoothing=sometimes(0.1, 0.5, 4) if published else sometimes(0.08, 0.5, 3),
            passes=int(random.integers(1, 4)) if published else 1,
            interpolated=int(sometimes(0.03, 2, 12)) or 1,
        )


def measure(random: Generator, instrument: Instrument, true: Array, warmth: Array) -> tuple[Array, Array]:
    """Readings of (point, step) displacement, and where they are gross errors. `warmth` is standardised."""
    points, count = true.shape

    def disturbance() -> Array:
        error = random.standard_t(instrument.tail, count) * np.exp(instrument.changing * wander(random, count, 60))
        error += instrument.coloured * wander(random, count, instrument.colour_steps)
        if instrument.walking:
            error += instrument.walking * np.cumsum(random.standard_t(instrument.tail, count))
        return error / np.hypot(1, instrument.walking)

    common = disturbance()
    readings, gross = np.empty_like(true), np.zeros(true.shape, bool)
    for point in range(points):
        error = instrument.shared**0.5 * common + (1 - instrument.shared) ** 0.5 * disturbance()
        error += instrument.thermal * random.normal() * warmth
        error += np.cumsum((random.random(count) < instrument.offsets) * random.normal(0, 8, count))
        for _ in range(instrument.passes if instrument.smoothing else 0):
            error = lagged(error, instrument.smoothing)
        spikes = (random.random(count) < instrument.spikes) * random.normal(0, between(random, 6, 100), count)
        gross[point] = np.abs(spikes) > 10
        steps = np.arange(count)
        shown = np.interp(steps - instrument.sticking * random.random(count), steps, true[point])
        readings[point] = shown + instrument.noise * between(random, 0.7, 1.4) * (error + spikes)
    if instrument.interpolated > 1:
        readings, gross = bridge(np.where(np.arange(count) % instrument.interpolated, np.nan, readings)), gross & False
    if quantum := instrument.rounding * instrument.noise:
        readings = np.round(readings / quantum) * quantum
    readings[random.random(true.shape) < instrument.gaps] = np.nan
    for point, start in np.argwhere(random.random(true.shape) < instrument.outages):
        readings[point, start : start + int(between(random, 2, 3 + count / 15))] = np.nan
    return readings, gross
