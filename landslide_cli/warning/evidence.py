"""All that the readings up to a node say about its point."""

import numpy as np

from landslide_cli.methods.series import Array, mean_known
from landslide_cli.warning.baseline import earlier_peak, noise_by_scale, steady_rates
from landslide_cli.warning.curvature import curvature
from landslide_cli.warning.failure_time import Fit, fit_failure
from landslide_cli.warning.faults import jump, stuck_for
from landslide_cli.warning.levels import FEWEST_READINGS, RED, Evidence, grade_rise, quickened
from landslide_cli.warning.onset import find_rise
from landslide_cli.warning.track import Track
from landslide_cli.warning.velocity import acceleration, look_back, present_velocity

BATCH, EPISODE_BATCH = 16_384, 2_048
# Each view is a newest block, in multiples of the shortest clear one, and how fast blocks widen from there.
# Blocks that double bring a short record out of its noise, and long ones see through stick and slip.
VIEWS = ((1, 1.4), (1, 2.0), (4, 1.4), (16, 1.4))
EPISODE = ("grade", "peak", "confirmed", "onset", "fit_width", *Fit._fields)


def gather(track: Track, nodes: Array) -> Evidence:
    parts = [gather_batch(track, part) for part in np.array_split(nodes, len(nodes) // BATCH + 1)]
    found = {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}
    return found | {"stuck": stuck_for(track, nodes)}


def gather_batch(track: Track, nodes: Array) -> Evidence:
    noise = noise_by_scale(track, nodes)
    velocity = present_velocity(track, nodes, noise)
    found = {
        "count": track.count[nodes],
        "velocity": velocity.mm_per_day,
        "speed": np.abs(velocity.mm_per_day),
        "error": velocity.error,
        "width": velocity.width,
        "window": velocity.days,
        "jump": jump(track, nodes, noise),
        **curvature(track, nodes),
        **dict(zip(("acceleration", "acceleration_error"), acceleration(track, nodes, noise, velocity))),
        **dict(zip(("steady", "steady_error", "slowest"), steady_rates(track, nodes, noise))),
    }
    # A long fast spell would swallow a short slow start, so that is measured on its own.
    early = track.back(nodes, found["count"] - np.minimum(np.maximum(found["count"] // 8, 12), found["count"]))
    found["slowest"] = np.minimum(found["slowest"], steady_rates(track, early, noise)[2])
    episodes = {name: np.full(len(nodes), np.nan) for name in EPISODE}
    gated = np.flatnonzero(quickened(found) & (found["count"] >= FEWEST_READINGS))
    for start in range(0, len(gated), EPISODE_BATCH):
        rows = gated[start : start + EPISODE_BATCH]
        for name, values in describe_episode(track, nodes[rows], noise[rows], pick(found, rows)).items():
            episodes[name][rows] = values
    return found | episodes


def pick(found: Evidence, rows: Array) -> Evidence:
    return {name: values[rows] for name, values in found.items()}


def describe_episode(track: Track, nodes: Array, noise: Array, found: Evidence) -> Evidence:
    """For points that are faster than their steady rate: the finest of the most alarming views."""
    best = view(track, nodes, noise, found, *VIEWS[0])
    logs = [np.log([best[name] for name in Fit._fields])]
    for coarseness, widening in VIEWS[1:]:
        rows = np.flatnonzero(found["count"] >= 6 * coarseness * found["width"])
        if len(rows):
            other = view(track, nodes[rows], noise[rows], pick(found, rows), coarseness, widening)
            logs.append(np.full(logs[0].shape, np.nan))
            logs[-1][:, rows] = np.log([other[name] for name in Fit._fields])
            better = other["grade"] > best["grade"][rows]
            for name in set(EPISODE) - {"confirmed"}:
                best[name][rows[better]] = other[name][better]
    # The views that converge share one fit.
    return best | dict(zip(Fit._fields, np.exp(mean_known(np.array(logs), axis=0))))


def view(track: Track, nodes: Array, noise: Array, found: Evidence, coarseness: int, widening: float) -> Evidence:
    """How each point got to its speed, whether it has done so before, and where that leads."""
    width, rows = coarseness * found["width"], np.arange(len(nodes))
    profile = look_back(track, nodes, noise, width, np.sign(found["velocity"]), widening)
    sure = profile.speed - 2 * profile.error
    calm = ~(profile.speed > 1.5 * found["steady"][:, None] + profile.error)
    calm[:, 0], calm[:, -1] = False, True
    peak = earlier_peak(track, track.back(nodes, profile.lag[rows, calm.argmax(axis=1) - 1]), width)
    # Slopes do not move back: where the readings do, the instrument has become noisier than it was.
    backward = np.fmax.reduce(-profile.speed[:, :8], axis=1, initial=0)
    rise = find_rise(profile)
    interval = (track.days[nodes] - track.days[track.back(nodes, 4)]) / 4
    readings_left = rise.doubling / interval if coarseness == 1 else np.full(len(nodes), np.inf)
    grade = grade_rise(rise, profile, peak, found, readings_left)
    seen = {name: np.full(len(nodes), np.nan) for name in EPISODE} | {
        "grade": grade,
        "peak": peak,
        # A lone offset can show in two successive velocities of block means, but not in three.
        "confirmed": np.minimum(sure[:, :2].min(axis=1), np.where(width > 1, sure[:, 2], np.inf)) - 2 * backward,
        "onset": np.where((rise.stages >= 2) & rise.current, rise.onset, np.nan),
        "fit_width": width,
    }
    # Short of red, a failure time is wrong as often as right.
    if (fitted := grade == RED).any():
        fit = fit_failure(profile.select(fitted), rise.block[fitted], rise.growth[fitted])
        for name, values in fit._asdict().items():
            seen[name][fitted] = values
    return seen
