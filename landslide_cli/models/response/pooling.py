"""A long record as fewer, longer intervals: recent steps one by one, and earlier ones in blocks."""

from collections.abc import Sequence

import numpy as np

from landslide_cli.methods.kalman import Intervals
from landslide_cli.methods.series import Array, ratio

SINGLE_STEPS, MOST_BLOCKS = 48, 96


class Pooling:
    """Intervals that end before every row's first reading are left out, as they hold nothing."""

    def __init__(self, seen: Array) -> None:
        rows, length = seen.shape
        self.block = -(-(length - SINGLE_STEPS) // MOST_BLOCKS)
        in_view = length - SINGLE_STEPS - int(seen.argmax(axis=1).min())
        blocks = int(np.clip(-(-in_view // self.block), 1, (length - SINGLE_STEPS) // self.block))
        self.earlier = slice(-SINGLE_STEPS - blocks * self.block, -SINGLE_STEPS)
        self.widths = np.repeat([self.block, 1], [blocks, SINGLE_STEPS])
        self.counts = self.totals(seen.astype(float))
        # Each row's first interval with a reading is its datum.
        self.first = (self.counts > 0).argmax(axis=1)
        self.after_datum = np.arange(len(self.widths)) > self.first[:, None]
        # For each step of a block, the share of the block's readings that were made before it.
        in_blocks = seen[:, self.earlier].reshape(rows, blocks, self.block)
        self.read_before = ratio(np.cumsum(in_blocks, axis=-1) - in_blocks, self.counts[:, :blocks, None])

    def in_blocks(self, values: Array) -> Array:
        return values[:, self.earlier].reshape(len(values), -1, self.block)

    def totals(self, values: Array) -> Array:
        """(row, time) values summed over each interval."""
        if self.block == 1:
            return values[:, self.earlier.start :]
        return np.hstack([np.einsum("rbs->rb", self.in_blocks(values)), values[:, -SINGLE_STEPS:]])

    def speeds(self, velocity: Array) -> Array:
        """The mean of a (row, time) velocity over each interval."""
        return self.totals(velocity) / self.widths

    def mean(self, values: Array) -> Array:
        """Of (row, interval) values over the record, by (row, 1)."""
        weights = self.widths * self.after_datum
        return ratio(np.vecdot(values, weights), weights.sum(axis=1))[:, None]

    def by_step(self, values: Array, length: int) -> Array:
        """(row, interval) values at each of the last `length` steps; the first interval's stands for any before it."""
        return np.pad(values.repeat(self.widths, axis=1), ((0, 0), (length - self.widths.sum(), 0)), mode="edge")

    def share_ago(self, age: Array) -> Array:
        """By (row, interval): how long ago its middle was, as a share of the row's `age`, and at most all of it."""
        steps_ago = self.widths.sum() - np.cumsum(self.widths) + self.widths / 2
        return np.minimum(steps_ago / np.maximum(age[:, None], 1), 1)

    def unseen(self, velocity: Array) -> Array | float:
        """By (row, block): how far the mean of a block's readings falls short of the position at its end."""
        return np.einsum("...s,...s->...", self.in_blocks(velocity), self.read_before) if self.block > 1 else 0.0

    def positions(self, totals: Array, unseen: Sequence[Array | float]) -> Array:
        """By (interval, row, k): the mean position at the readings, from the datum. `totals` are (k, row, interval)."""
        positions = np.cumsum(totals, axis=-1)
        for series, short in zip(positions, unseen) if self.block > 1 else ():
            series[:, :-SINGLE_STEPS] -= short
        datum = positions[:, np.arange(len(self.first)), self.first]
        positions = np.subtract(positions[..., 1:].T, datum.T, order="C")
        positions[~self.after_datum[:, 1:].T] = 0
        return positions

    def intervals(self, pace: Array) -> Intervals:
        """From the middle of each interval to the middle of the next, at a (row, interval) pace."""

        def between_middles(speed: Array) -> Array:
            return np.diff(np.cumsum(speed * self.widths, axis=-1) - speed * (self.widths - 1) / 2)

        begun = self.after_datum[:, 1:]
        by_interval = (between_middles(pace) * begun, self.counts[:, 1:] * begun)
        steps = between_middles(np.ones(len(self.widths)))
        return Intervals(steps, *(np.ascontiguousarray(each.T)[..., None] for each in by_interval))
