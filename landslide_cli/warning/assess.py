"""The level of a chunk of points, now or at past readings. Both take the same path, so they cannot differ."""

import numpy as np

from landslide_cli.config.warning import WarningSettings
from landslide_cli.methods.series import Array
from landslide_cli.records.grid import Grid
from landslide_cli.records.record import NEVER, Readings, Record
from landslide_cli.steps import Step
from landslide_cli.warning.aftermath import find_stops, remembered, slips, stops
from landslide_cli.warning.evidence import gather, pick
from landslide_cli.warning.faults import fresh_days, stuck_for
from landslide_cli.warning.levels import ORANGE, RED, UNKNOWN, YELLOW, Cause, Evidence, judge, quickened
from landslide_cli.warning.plan import apply_thresholds, held_readings, reach
from landslide_cli.warning.track import Track
from landslide_cli.warning.unexplained import chart


def last_of_steps(readings: Readings, grid: Grid, most: int) -> tuple[Array, Array]:
    """Series and place of each step's last reading, of those not known as bad when made; at `most` the latest."""
    series, places = np.nonzero((readings.rows != NEVER) & (readings.withdrawn > readings.rows))
    steps = grid.locate(readings.times)[readings.rows[series, places]]
    last = np.ones(len(steps), bool)
    last[:-1] = (np.diff(steps) != 0) | (np.diff(series) != 0)
    series, places = series[last], places[last]
    latest = np.searchsorted(series, series, side="right") - np.arange(len(series)) <= most
    return series[latest], places[latest]


def assess(
    record: Record, step: Step, settings: WarningSettings, replay: Grid | None = None, most: int = NEVER
) -> Evidence:
    """A row for each point that has a reading, or for each step of `replay` that has."""
    readings = record.displacement
    track = Track(readings, *last_of_steps(readings, replay, most)) if replay else Track(readings)
    asked = track.asked[track.count[track.asked] > 0]
    # A stuck sensor was last heard from when its value last changed.
    alive = track.back(asked, stuck_for(track, asked))
    both = np.append(asked, alive[alive != asked])
    nodes = reach(track, both, held_readings(track, both, settings.step_down))
    memory = remembered(track, both)
    seen, stopped = find_stops(track, both, memory)
    nodes = np.union1d(nodes, stopped)
    found = weigh(record, step, settings, track, nodes)
    after = slips(track, both, memory)
    after |= stops(track, both, memory, seen, stopped, pick(found, np.searchsorted(nodes, stopped)))

    def held(at: Array) -> tuple[Array, Array]:
        """The level after the step-down rule, and the row of the reading that gave it."""
        rows, lags = np.searchsorted(nodes, at), held_readings(track, at, settings.step_down)
        level, source = found["level"][rows], rows.copy()
        for raised in (YELLOW, ORANGE, RED):
            if (at_level := found["level"] == raised).any():
                last = track.latest(nodes[at_level], at)
                lender = np.flatnonzero(at_level)[last]
                lent = (last >= 0) & (track.count[at] - track.count[nodes[lender]] <= lags) & (level < raised)
                level[lent], source[lent] = raised, lender[lent]
        return level, source

    level, source = held(both)
    # A stop costs one level, but never the last.
    floor = np.maximum(after["slip_level"], after["stop_level"] - (after["stop_level"] > YELLOW))
    source = np.where(floor > level, np.searchsorted(nodes, both), source)[: len(asked)]
    level, when_alive = np.split(np.maximum(level, floor).astype(np.int8), [len(asked)])
    own = np.searchsorted(nodes, asked)
    result = {name: values[own] for name, values in found.items()} | pick(after, np.arange(len(asked)))
    last_known = level.copy()
    last_known[alive != asked] = when_alive
    return result | {
        "series": track.series[asked],
        "time": track.times[track.row[asked]],
        "level": level,
        "last_known": last_known,
        "held_for": track.count[asked] - track.count[nodes[source]],
        "held_cause": found["cause"][source],
        "fresh_days": np.full(len(asked), np.nan) if replay else fresh_days(track, asked, step),
    }


def weigh(record: Record, step: Step, settings: WarningSettings, track: Track, nodes: Array) -> Evidence:
    """Evidence, level and cause at each node on its own."""
    found = gather(track, nodes) | {"chart": np.full(len(nodes), np.nan)}
    if record.drivers and (gated := quickened(found)).any():
        signed = chart(record, step, track.series[nodes[gated]], track.times[track.row[nodes[gated]]])
        found["chart"][gated] = signed * np.sign(found["velocity"][gated])
    level, cause = judge(found)
    found |= apply_thresholds(track, nodes, settings.thresholds, record.points)
    # A threshold needs no history, and a sensor that stuck just after passing a high one must not lower it.
    planned = np.where(cause == Cause.TOO_FEW, found["plan_level"] > 0, found["plan_level"] > level)
    planned |= (level == UNKNOWN) & (found["plan_level"] >= ORANGE)
    return found | {
        "level": np.where(planned, found["plan_level"], level),
        "cause": np.where(planned, Cause.PLAN, cause),
        "own_level": level,
        "own_cause": cause,
    }
