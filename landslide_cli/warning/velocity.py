"""One-sided velocity and acceleration at the readings' real times, each with its error."""

from typing import NamedTuple

import numpy as np

from landslide_cli.methods.series import Array, ratio
from landslide_cli.steps import YEAR_DAYS
from landslide_cli.warning.baseline import noise_of, slopes
from landslide_cli.warning.track import Track

# In standard errors: a velocity that needs no more averaging, and the reach within which two windows agree.
PRECISE, AGREEMENT = 7.0, 3.5
# How far back an acceleration is followed, in multiples of the newest block.
FURTHEST = 5_000
# Cruden and Varnes (1996), in mm a day.
CLASS_BOUNDS = (16 / YEAR_DAYS, 1_600 / YEAR_DAYS, 13_000 * 12 / YEAR_DAYS, 1_800 * 24, 3_000 * 1_440, 5_000 * 86_400)
CLASSES = ("extremely slow", "very slow", "slow", "moderate", "rapid", "very rapid", "extremely rapid")


class Velocity(NamedTuple):
    mm_per_day: Array
    error: Array
    width: Array  # readings in each of the two blocks compared
    days: Array  # between the middles of those blocks


class Profile(NamedTuple):
    """By (node, block), newest first: speed in the present direction of movement. NaN before the record began."""

    speed: Array
    error: Array
    age: Array  # days before the node
    lag: Array  # readings before the node, of the oldest one used

    def select(self, rows: Array) -> "Profile":
        return Profile(*(each[rows] for each in self))


def present_velocity(track: Track, nodes: Array, noise: Array) -> Velocity:
    """Over the shortest window that shows it clearly. A window that contradicts a shorter one is out of date."""
    blank = np.full((3, len(nodes)), np.nan)
    found = Velocity(blank[0], blank[1], np.ones(len(nodes), int), blank[2])
    low, high = np.full(len(nodes), -np.inf), np.full(len(nodes), np.inf)
    rows = np.flatnonzero(track.count[nodes] >= 2)
    for scale in range(noise.shape[1]):
        days, mm = track.blocks(nodes[rows], np.arange(3) * 2**scale)
        velocity, span = slopes(days, mm)[:, 0], days[:, 0] - days[:, 1]
        error = 2**0.5 * noise[rows, scale] / span
        agrees = (low[rows] <= velocity) & (velocity <= high[rows]) & ~(error >= found.error[rows])
        low[rows] = np.maximum(low[rows], velocity - AGREEMENT * error)
        high[rows] = np.minimum(high[rows], velocity + AGREEMENT * error)
        for column, values in zip(found, (velocity, error, np.full(len(rows), 2**scale), span)):
            column[rows[agrees]] = values[agrees]
        rows = rows[agrees & (np.abs(velocity) < PRECISE * error) & (track.count[nodes[rows]] >= 10 * 2**scale)]
    return found


def acceleration(track: Track, nodes: Array, noise: Array, velocity: Velocity) -> tuple[Array, Array]:
    """The gain of speed in mm a day each day, and its error."""
    width = velocity.width[:, None]
    days, mm = track.blocks(nodes, np.arange(4) * width)
    (newer, older), (first, second) = slopes(days, mm).T, -1 / np.diff(days, axis=1).T
    apart = (days[:, 0] - days[:, 2]) / 2
    error = noise_of(noise, width)[:, 0] * np.sqrt(first**2 + (first + second) ** 2 + second**2)
    return np.sign(newer) * (newer - older) / apart, error / apart


def look_back(track: Track, nodes: Array, noise: Array, width: Array, direction: Array, widening: float) -> Profile:
    """Each block reaches `widening` times as far back as the one before: slower movement needs longer blocks."""
    multiples, reach = [0], (track.count[nodes] / width).max()
    # The last block lies before the record, so that a profile ends alike whatever other nodes are in the batch.
    while len(multiples) < 8 or multiples[-2] < min(reach, FURTHEST):
        multiples.append(max(round(multiples[-1] * widening), multiples[-1] + 1))
    edges = np.minimum(multiples * width[:, None], track.count[nodes, None])
    days, mm = track.blocks(nodes, edges)
    errors = noise_of(noise, np.diff(edges, axis=1))
    return Profile(
        slopes(days, mm) * direction[:, None],
        np.hypot(errors[:, 1:], errors[:, :-1]) / -np.diff(days, axis=1),
        track.days[nodes, None] - (days[:, 1:] + days[:, :-1]) / 2,
        edges[:, 2:] - 1,
    )


def times_steady(speed: Array, steady: Array, error: Array) -> Array:
    """Blank where the steady rate is within its noise: the ratio then means nothing."""
    return ratio(speed, np.where(steady > 2 * error, steady, 0), np.nan)
