"""Random processes that the simulator is built from."""

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter

from landslide_cli.methods.series import Array


def between(random: Generator, low: float, high: float) -> float:
    """A log-uniform draw: every order of magnitude is as likely."""
    return float(low * (high / low) ** random.random())


def lagged(values: Array, memory: float, start: float | None = None) -> Array:
    """The level of a linear store fed by `values`, which drains over `memory` ticks."""
    keep = np.exp(-1 / memory)
    return lfilter([1 - keep], [1, -keep], values, zi=[keep * (values.mean() if start is None else start)])[0]


def wander(random: Generator, count: int, memory: float) -> Array:
    """Stationary red noise of unit variance."""
    keep = np.exp(-1 / memory)
    return lagged(random.standard_normal(count) * np.sqrt((1 + keep) / (1 - keep)), memory, random.standard_normal())


def standard(values: Array) -> Array:
    return (values - values.mean()) / (values.std() + 1e-12)


def store(inflow: Array) -> Array:
    """A bucket that cannot go below empty."""
    total = np.cumsum(inflow)
    return total - np.minimum(np.minimum.accumulate(total), 0)
