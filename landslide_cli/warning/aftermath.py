"""What keeps a point raised once it is still again: a large slip, or an abrupt stop that may be a broken sensor."""

import numpy as np

from landslide_cli.methods.series import Array, ratio
from landslide_cli.warning.levels import FEWEST_READINGS, GREEN, ORANGE, RED, YELLOW, Cause, Evidence
from landslide_cli.warning.plan import reach
from landslide_cli.warning.track import Track

HELD_READINGS, FEWEST_HELD, HELD_DAYS = 30, 5, (3, 90)
# In the point's usual changes between readings: each change in a slip, and the whole slip.
SLIPPING, SLIP = 6.0, 15.0
# Slips are growing if each is this multiple of the one before, and the wait for it grew by no more than that.
GROWING = 1.3
# A stop leaves under this share of the speed. Noisy loggers need the longer windows, in readings, to show one.
STOPPED, STOP_WINDOWS = 0.2, (3, 12, 48)


def remembered(track: Track, nodes: Array) -> Array:
    """For how many readings back a slip or a stop still counts."""
    fewest, most = (track.lag_at(nodes, days) for days in HELD_DAYS)
    return np.minimum(np.maximum(np.clip(HELD_READINGS, fewest, most), FEWEST_HELD), track.count[nodes] - 1)


def find_slips(track: Track) -> tuple[Array, Array]:
    """The reading that confirmed each run of outsized changes by staying there, and the run's movement in mm."""
    size = np.fmax(np.abs(track.change), 0)
    path = track.running(np.add, size)

    def usual(nodes: Array) -> Array:
        """The mean change before each node, of those that were not zero; more, across a gap."""
        before = track.back(nodes, 1)
        count, first = track.count[before], track.back(before, track.count[before] - 1)
        gap = ratio(track.days[nodes] - track.days[before], track.days[before] - track.days[first]) * count
        return ratio(path[before], count - 1 - track.repeats[before]) * np.maximum(gap, 1)

    moving = np.flatnonzero(size * track.count > SLIPPING * (path - size))
    moving = moving[(track.count[moving] > FEWEST_READINGS) & (size[moving] > SLIPPING * usual(moving))]
    slipping = np.zeros(len(size), bool)
    slipping[moving] = True
    starts = moving[~slipping[track.back(moving, 1)]]
    # The reading after a slipping one is the next node, or the first of a branch that forks there.
    branches = len(size) - track.shapes[1][1] * np.arange(len(track.forks), 0, -1) + 1
    ends = np.union1d(moving[moving + 1 < len(size)] + 1, branches)
    ends = ends[track.real[ends] & ~slipping[ends] & slipping[track.back(ends, 1)]]
    starts = starts[track.latest(starts, ends)]
    moved = track.mm[ends] - track.mm[track.back(starts, 1)]
    large = np.abs(moved) > SLIP * usual(starts)
    return ends[large], moved[large]


def slips(track: Track, nodes: Array, lags: Array) -> Evidence:
    """The level that recent slips hold each node at, and the size and age of the last."""
    ends, moved = find_slips(track)
    # Place -1 is a slip that never was, and fails every test.
    before = np.append(track.latest(ends, track.back(ends, 1)), -1)
    moved, days = np.append(moved, np.nan), np.append(track.days[ends], np.nan)
    growth, wait = moved / moved[before], days - days[before]
    growing = (growth >= GROWING) & (growth[before] >= GROWING) & (wait <= GROWING * wait[before])
    # Readings that go back to where they were had been wrong in between.
    undone = np.abs(growth + 1) < 0.1
    level, slip = np.full(len(nodes), GREEN), np.full(len(nodes), -1)
    for raised, kind in ((YELLOW, np.ones(len(ends), bool)), (ORANGE, growing[:-1])):
        if kind.any():
            own = np.append(np.flatnonzero(kind), -1)[track.latest(ends[kind], nodes)]
            own = np.where(undone[own], before[before[own]], own)
            recent = (own >= 0) & (track.count[nodes] - track.count[ends[own]] <= lags) & ~undone[own]
            level[recent], slip[recent] = raised, own[recent]
    return {"slip_level": level, "slip": np.abs(moved[slip]), "slip_days": track.days[nodes] - days[slip]}


def find_stops(track: Track, nodes: Array, lags: Array) -> tuple[Array, Array]:
    """Recent readings which show that lasting movement ended abruptly, and for each the reading at which it did."""
    recent = reach(track, nodes, lags)
    seen, stopped = [], []
    for window in STOP_WINDOWS:
        now = recent[track.count[recent] > 3 * window]
        stop = track.back(now, window)
        start = track.back(stop, window)
        clear = np.abs(track.mm[stop] - track.mm[start]) * track.count[stop] > 4 * track.roughness[stop]
        # The reading after the stop is left out: a wire that snaps may jump first.
        marks = track.back(now[clear, None], np.array([0, window - 1, window, 2 * window, 3 * window]))
        after, _, during, earlier = (np.diff(track.mm[marks], axis=1) / np.diff(track.days[marks], axis=1)).T
        abrupt = (np.abs(after) < STOPPED * np.abs(during)) & (ratio(earlier * during, during**2) > 0.02)
        # The last reading of a collapse may have passed for a jump, so the one before it counts too.
        seen += [now[clear][abrupt]] * 2
        stopped += [track.back(stop[clear][abrupt], lag) for lag in (0, 1)]
    return np.concatenate(seen), np.concatenate(stopped)


def stops(track: Track, nodes: Array, lags: Array, seen: Array, stopped: Array, then: Evidence) -> Evidence:
    """The highest level at which each node's point recently stopped, and how long ago. `then` is as at `stopped`."""
    level, days = np.full(len(nodes), GREEN), np.full(len(nodes), np.nan)
    for raised in (YELLOW, ORANGE, RED):
        if (kind := (then["own_level"] == raised) & (then["own_cause"] != Cause.JUMP)).any():
            marks, first = np.unique(seen[kind], return_index=True)
            own = track.latest(marks, nodes)
            recent = (own >= 0) & (track.count[nodes] - track.count[marks[own]] <= lags)
            level[recent] = raised
            days[recent] = (track.days[nodes] - track.days[stopped[kind][first][own]])[recent]
    return {"stop_level": level, "stop_days": days}
