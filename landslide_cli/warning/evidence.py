"""All that the readings up to a node say about its point."""

import numpy as np

from landslide_cli.methods.series import Array
from landslide_cli.warning.baseline import earlier_peak, noise_by_scale, steady_rates
from landslide_cli.warning.failure_time import fit_failure, stages
from landslide_cli.warning.faults import jump, stuck_for
from landslide_cli.warning.levels import FEWEST_READINGS, Evidence, quickened
from landslide_cli.warning.track import Track
from landslide_cli.warning.velocity import acceleration, look_back, present_velocity

BATCH, FIT_BATCH = 16_384, 256
EPISODE = (
    "peak",
    "confirmed",
    "gain",
    "growth",
    "stages",
    "onset",
    "rising_readings",
    "left",
    "earliest",
    "latest",
    "misfit",
    "curvature",
)


def gather(track: Track, nodes: Array) -> Evidence:
    stuck = stuck_for(track, nodes)
    parts = [gather_batch(track, part) for part in np.array_split(nodes, len(nodes) // BATCH + 1)]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]} | {"stuck": stuck}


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
        **dict(zip(("acceleration", "acceleration_error"), acceleration(track, nodes, noise, velocity))),
        **dict(zip(("steady", "steady_error", "slowest"), steady_rates(track, nodes, noise))),
        **{name: np.full(len(nodes), np.nan) for name in (*EPISODE, "chart")},
    }
    gated = np.flatnonzero(quickened(found) & (found["count"] >= FEWEST_READINGS))
    for start in range(0, len(gated), FIT_BATCH):
        rows = gated[start : start + FIT_BATCH]
        own = {name: found[name][rows] for name in ("width", "velocity", "steady")}
        for name, values in describe_episode(track, nodes[rows], noise[rows], own).items():
            found[name][rows] = values
    return found


def describe_episode(track: Track, nodes: Array, noise: Array, found: Evidence) -> Evidence:
    """For a point that is faster than its steady rate: how it got there, and whether it has done so before."""
    profile = look_back(track, nodes, noise, found["width"], np.sign(found["velocity"]))
    speed, error, rows = profile.speed, profile.error, np.arange(len(nodes))
    calm = ~(speed > 1.5 * found["steady"][:, None] + error)
    calm[:, 0], calm[:, -1] = False, True
    start = track.back(nodes, profile.lag[rows, calm.argmax(axis=1) - 1])
    fit = fit_failure(profile)
    return {
        "peak": earlier_peak(track, start, found["width"]),
        # A lone offset can show in two successive velocities of block means, but not in three.
        "confirmed": np.where(
            found["width"] > 1, (speed - 2 * error)[:, :3].min(axis=1), (speed - 2 * error)[:, :2].min(axis=1)
        ),
        "gain": speed[:, 0] - np.fmax.reduce((speed - error)[:, 1:4], axis=1),
        "growth": fit.growth,
        "stages": stages(profile, fit.last_block),
        "onset": fit.onset,
        "rising_readings": profile.lag[rows, fit.last_block],
        "left": fit.left,
        "earliest": fit.earliest,
        "latest": fit.latest,
        "misfit": fit.misfit,
        "curvature": fit.curvature,
    }
