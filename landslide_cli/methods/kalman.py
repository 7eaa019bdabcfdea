"""A Kalman filter for what a law of movement leaves unexplained.

    reading  = the law + departure + reading noise
    departure gains, in each step, pace * (anomaly + jerk)

`pace` is how fast the law expects the slope to move, so the `anomaly` is a share by which the slope is quicker or
slower than its law. It fades with a memory. A `jerk` is movement in fits and starts, with no memory at all.
Every variance is a multiple of the reading noise's, whose size is found afterwards from the surprises.
"""

from typing import NamedTuple

import numpy as np

from landslide_cli.methods.series import Array


class Noise(NamedTuple):
    """Standard deviations a step at a pace of one, against that of a reading; and the anomaly's memory in steps."""

    anomaly: Array
    jerk: Array
    memory: Array


class Intervals(NamedTuple):
    """The time from each mean of readings to the next, by (interval, row, 1)."""

    steps: Array  # (interval,)
    pace: Array  # summed over the interval
    readings: Array  # how many were averaged at its end; zero in a gap

    @property
    def read(self) -> Array:
        """By row: how many intervals end in a reading, and at least one."""
        return np.maximum((self.readings[..., 0] > 0).sum(axis=0), 1)

    def of_rows(self, rows: Array) -> "Intervals":
        return Intervals(self.steps, self.pace[:, rows], self.readings[:, rows])


class State(NamedTuple):
    departure: Array
    anomaly: Array
    departure_variance: Array
    covariance: Array
    anomaly_variance: Array


class Filtered(NamedTuple):
    surprises: Array  # (interval, row, k): each reading less its forecast, in standard deviations; zero in a gap
    precisions: Array  # one over the variance of each forecast; zero in a gap
    state: State


class Transition(NamedTuple):
    """What the noise does over one interval."""

    keep: Array  # the share of the anomaly that is left
    keep_squared: Array
    renewal: Array  # the variance of the anomaly that is new
    jerk_variance: Array

    @classmethod
    def over(cls, steps: float, noise: Noise) -> "Transition":
        keep = np.exp(-steps / noise.memory)
        return cls(keep, keep**2, noise.anomaly**2 * (1 - keep**2), noise.jerk**2 / steps)


def advance(state: State, transition: Transition, pace: Array) -> State:
    """The state an interval later, with nothing read meanwhile."""
    anomaly = state.anomaly * transition.keep
    anomaly_variance = state.anomaly_variance * transition.keep_squared + transition.renewal
    carried = state.covariance * transition.keep
    covariance = carried + pace * anomaly_variance
    departure_variance = state.departure_variance + pace * (carried + covariance + pace * transition.jerk_variance)
    return State(state.departure + pace * anomaly, anomaly, departure_variance, covariance, anomaly_variance)


def run_filter(positions: Array, intervals: Intervals, noise: Noise) -> Filtered:
    """Filter (interval, row, k) positions that start from zero, as a reading does.

    Either `positions` has k series that share a row's noise, or `noise` has k candidates for a row's one series.
    """
    zeros = np.zeros(np.broadcast_shapes(positions.shape[1:], noise.anomaly.shape), positions.dtype)
    state = State(zeros, zeros, np.ones(1, zeros.dtype), np.zeros(1, zeros.dtype), noise.anomaly**2)
    surprises, precisions = np.empty((len(positions), *zeros.shape), zeros.dtype), []
    read, reading_variance = np.minimum(intervals.readings, 1), 1 / np.maximum(intervals.readings, 1)
    transitions = {steps: Transition.over(steps, noise) for steps in set(intervals.steps)}
    for index, position in enumerate(positions):
        ahead = advance(state, transitions[intervals.steps[index]], intervals.pace[index])
        precision = read[index] / (ahead.departure_variance + reading_variance[index])
        miss = position - ahead.departure
        departure_gain, anomaly_gain = ahead.departure_variance * precision, ahead.covariance * precision
        # One less the departure's gain, in a form that loses no digits when that gain is nearly one.
        kept = reading_variance[index] * precision + (1 - read[index])
        state = State(
            ahead.departure + departure_gain * miss,
            ahead.anomaly + anomaly_gain * miss,
            ahead.departure_variance * kept,
            ahead.covariance * kept,
            ahead.anomaly_variance - anomaly_gain * ahead.covariance,
        )
        np.multiply(miss, np.sqrt(precision), out=surprises[index])
        precisions.append(precision)
    return Filtered(surprises, np.array(precisions), state)


def likeliest_noise(positions: Array, intervals: Intervals, candidates: Noise) -> Noise:
    """By (row, 1): the geometric mean of the candidates, each weighted by how well it forecast the row's readings.

    Surprises are scored by their absolute size (a Laplace likelihood), since slopes and instruments have heavy tails.
    """
    # Single precision is ample for a comparison, and twice as quick.
    intervals = Intervals(*(each.astype(np.float32) for each in intervals))
    filtered = run_filter(positions.astype(np.float32), intervals, Noise(*np.array(candidates, np.float32)))
    count = (intervals.readings > 0).sum(axis=0)
    sharpness = np.log(filtered.precisions + (intervals.readings == 0)).sum(axis=0) / 2
    likelihood = sharpness - count * np.log(np.abs(filtered.surprises).sum(axis=0) + 1e-9)
    weights = np.exp(likelihood - likelihood.max(axis=1, keepdims=True))
    weights /= weights.sum(axis=1, keepdims=True)
    return Noise(*(np.exp((weights * np.log(each)).sum(axis=1, keepdims=True)) for each in candidates))


def variance_ahead(state: State, noise: Noise, pace: Array) -> Array:
    """The variance of a reading at each later step, for a (row, horizon) pace."""
    variances, transition = [], Transition.over(1, noise)
    for column in pace.T:
        state = advance(state, transition, column[:, None])
        variances.append(state.departure_variance + 1)
    return np.concatenate(variances, axis=1)
