"""Every state that the points' records have been in, so that any of them can be judged without a copy of it."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from landslide_cli.methods.series import Array, ratio
from landslide_cli.records.grid import DAY
from landslide_cli.records.record import NEVER, Readings


def spread(lengths: Array) -> tuple[Array, Array]:
    """The owner and the place of each item, in runs of the given lengths.

    >>> [each.tolist() for each in spread(np.array([2, 0, 1]))]
    [[0, 0, 2], [0, 1, 0]]
    """
    owners = np.repeat(np.arange(len(lengths)), lengths)
    return owners, np.arange(len(owners)) - (np.cumsum(lengths) - lengths)[owners]


class Track:
    """A node is a reading together with the readings that stood before it. Evidence only ever looks back from one.

    Each point has a trunk: an empty root, then the readings that were never withdrawn. A reading at which a bad one
    was still pending ends a short branch, which forks from the trunk just before the bad one.
    """

    def __init__(self, readings: Readings, series: Array | None = None, places: Array | None = None) -> None:
        """`asked` holds the node of each (series, place) as known at its time or, by default, each series' last."""
        stands = (readings.rows != NEVER) & (readings.withdrawn == NEVER)
        standing = np.cumsum(stands, axis=1)
        width = int(standing[:, -1].max()) + 1
        roots = np.arange(len(stands)) * width
        trunks = np.full((len(stands), width), -1)
        trunks[:, 1:][np.arange(width - 1) < standing[:, -1:]] = np.flatnonzero(stands)
        branches, self.forks = np.full((0, 1), -1), np.zeros(0, int)
        if series is None or places is None:
            self.asked = roots + standing[:, -1]
        else:
            self.asked = roots[series] + standing[series, places]
            forked, first, branches = pending(readings, series, places)
            self.forks = roots[series[forked]] + standing[series[forked], first]
            self.asked[forked] = trunks.size + np.arange(len(forked)) * branches.shape[1] + (branches >= 0).sum(axis=1)
        self.shapes, self.times = (trunks.shape, branches.shape), readings.times

        cells = np.append(trunks, branches)
        self.real = cells >= 0
        self.series = np.append(np.arange(len(roots)).repeat(width), (self.forks // width).repeat(branches.shape[1]))
        self.row = np.where(self.real, readings.rows.ravel()[cells], 0)
        self.days = np.append((self.times - self.times[:1]) / DAY, 0)[self.row] * self.real
        # From the first usable reading, so that large coordinates cost the sums no precision.
        origin = np.take_along_axis(readings.values, (readings.withdrawn > readings.rows).argmax(axis=1)[:, None], 1)
        self.mm = np.where(self.real, (readings.values - origin).ravel()[cells], 0)
        self.count = self.running(np.add, self.real.astype(np.int32))
        self.day_sums, self.mm_sums = self.running(np.add, self.days), self.running(np.add, self.mm)

    def running(self, operation: np.ufunc, values: Array) -> Array:
        """Accumulate a value of each node along the way from its root."""
        size = self.shapes[0][0] * self.shapes[0][1]
        trunks = operation.accumulate(values[:size].reshape(self.shapes[0]), axis=1, dtype=values.dtype).ravel()
        if not len(self.forks):
            return trunks
        branches = values[size:].reshape(self.shapes[1]).copy()
        branches[:, 0] = trunks[self.forks]
        return np.append(trunks, operation.accumulate(branches, axis=1, dtype=values.dtype))

    def back(self, nodes: Array, lags: Array | int) -> Array:
        """The node some readings earlier; the root, before the first reading."""
        lags = np.minimum(lags, self.count[nodes])
        if not len(self.forks):
            return nodes - lags
        branch, depth = np.divmod(nodes - self.shapes[0][0] * self.shapes[0][1], self.shapes[1][1])
        return np.where((branch >= 0) & (lags >= depth), self.forks[np.maximum(branch, 0)] + depth, nodes) - lags

    def depth(self, nodes: Array) -> Array:
        """Readings since the fork; zero on a trunk."""
        return np.maximum(nodes - self.shapes[0][0] * self.shapes[0][1], 0) % self.shapes[1][1]

    def lag_at(self, nodes: Array, days: float) -> Array:
        """How many readings back the newest one lies that is at least `days` old; the root if none is."""
        young, old = np.zeros(len(nodes), int), self.count[nodes].astype(int)
        limit = self.days[nodes] - days * (1 - 1e-7)
        while (old - young > 1).any():
            middle = (young + old + 1) // 2
            enough = self.days[self.back(nodes, middle)] <= limit
            young, old = np.where(enough | (middle == old), young, middle), np.where(enough, middle, old)
        return old

    def blocks(self, nodes: Array, edges: Array) -> tuple[Array, Array]:
        """Mean day and position of the readings between successive lags, newest first; NaN before the record."""
        bounds = self.back(nodes[:, None], edges)
        count = np.diff(self.count.take(bounds) if len(self.forks) else bounds, axis=1)
        days, mm = (np.diff(each.take(bounds), axis=1) for each in (self.day_sums, self.mm_sums))
        share = ratio(np.ones(1), count, np.nan)
        return days * share, mm * share

    def previous(self, values: Array) -> Array:
        """Give every node the value of the one before it."""
        before = np.roll(values, 1)
        before[len(before) - self.shapes[1][0] * self.shapes[1][1] + 1 :: self.shapes[1][1]] = values[self.forks]
        return before

    @cached_property
    def change(self) -> Array:
        """Movement since the reading before; NaN where there is none."""
        return np.where(self.real & (self.count > 1), self.mm - self.previous(self.mm), np.nan)

    @cached_property
    def roughness(self) -> Array:
        """The sum so far of how much each movement differed from the one before: noise, whatever the speed."""
        return self.running(np.add, np.fmax(np.abs(self.change - self.previous(self.change)), 0))

    @cached_property
    def resolution(self) -> Array:
        """The smallest movement recorded so far; infinite if there has been none."""
        size = np.abs(self.change)
        return self.running(np.minimum, np.where(size > 0, size, np.inf))

    @cached_property
    def repeats(self) -> Array:
        """How many readings so far equalled the one before."""
        return self.running(np.add, (self.change == 0).astype(np.int32))

    @cached_property
    def unchanged_for(self) -> Array:
        """How many readings in a row have equalled the one before."""
        return self.since(self.change != 0)

    def latest(self, marks: Array, nodes: Array) -> Array:
        """The place among a few rising `marks` of the last on the way to each node, itself included; -1 if none."""
        depth, known = self.depth(nodes), np.append(marks, -1)
        fork = self.back(nodes, depth)
        on_trunk, on_branch = (np.searchsorted(marks, each, side="right") - 1 for each in (fork, nodes))
        on_trunk = np.where(known[on_trunk] > fork - self.count[fork], on_trunk, -1)
        return np.where(known[on_branch] > nodes - depth, on_branch, on_trunk)

    def since(self, happened: Array) -> Array:
        """Readings since something last happened; the count of readings if it never has."""
        return self.count - self.running(np.maximum, np.where(happened & self.real, self.count, 0))


def pending(readings: Readings, series: Array, places: Array) -> tuple[Array, Array, Array]:
    """Which of the (series, place) saw a reading since withdrawn, the place of the first such, and cells from there."""
    width = readings.rows.shape[1]
    first = np.full(len(series), -1)
    for each in np.flatnonzero((readings.withdrawn != NEVER).any(axis=1)):
        own = slice(*np.searchsorted(series, [each, each + 1]))
        pending_until = np.maximum.accumulate(np.where(readings.withdrawn[each] == NEVER, -1, readings.withdrawn[each]))
        found = np.searchsorted(pending_until, readings.rows[each, places[own]], side="right")
        first[own] = np.where(found <= places[own], found, -1)
    forked = np.flatnonzero(first >= 0)
    owners, offsets = spread(places[forked] - first[forked] + 1)
    cells = (series * width + first)[forked][owners] + offsets
    seen = readings.withdrawn.ravel()[cells] > readings.rows[series, places][forked][owners]
    lengths = np.bincount(owners[seen], minlength=len(forked))
    branches = np.full((len(forked), lengths.max(initial=0) + 1), -1)
    branches[:, 1:][np.arange(branches.shape[1] - 1) < lengths[:, None]] = cells[seen]
    return forked, first[forked], branches


def shared(measure: Callable[[Array], Array], nodes: Array) -> Array:
    """Measure each distinct node once."""
    distinct, places = np.unique(nodes, return_inverse=True)
    return measure(distinct)[places]
