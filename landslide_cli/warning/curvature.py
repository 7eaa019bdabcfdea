"""Acceleration in a short record, from all its readings at once: they may be too noisy to show it stage by stage."""

import numpy as np

from landslide_cli.methods.series import Array, ratio
from landslide_cli.warning.baseline import slopes
from landslide_cli.warning.levels import GREEN, ORANGE, SHORT_RECORD, YELLOW, Evidence
from landslide_cli.warning.track import Track

# For each level: the fewest readings, the growth of speed, and the curvature in standard errors, first if the
# readings' errors are independent and then if they add up.
LIMITS = {ORANGE: (16, 2.5, 7.0, 3.2), YELLOW: (10, 1.6, 5.0, 1.9)}
# A random walk bends too, but seldom gets this many of its own deviations from where it began.
BEYOND_DRIFT, PARTS = 3.0, 6


def curvature(track: Track, nodes: Array) -> Evidence:
    """The level that a parabola through the whole record earns, and then its speed at the newest reading."""
    level, speed = np.full(len(nodes), GREEN), np.full(len(nodes), np.nan)
    rows = np.flatnonzero((track.count[nodes] >= LIMITS[YELLOW][0]) & (track.count[nodes] <= SHORT_RECORD))
    if len(rows):
        level[rows], speed[rows] = grade_parabola(track, nodes[rows])
    return {"curve_level": level, "curve_speed": np.where(level > GREEN, speed, np.nan)}


def grade_parabola(track: Track, nodes: Array) -> tuple[Array, Array]:
    count = track.count[nodes]
    days, mm = track.blocks(nodes, np.arange(count.max() + 1))
    span = days[:, 0] - np.nanmin(days, axis=1)
    # Time runs from -1 at the first reading to 0 at the newest.
    time, mm = (days - days[:, :1]) / span[:, None], mm - mm[:, :1]
    terms = np.nan_to_num(np.stack([np.isfinite(time), time, time**2], axis=2))
    inverse = np.linalg.pinv(terms.transpose(0, 2, 1) @ terms, hermitian=True)
    fit = inverse @ (terms.transpose(0, 2, 1) @ np.nan_to_num(mm)[..., None])
    scatter = np.sqrt(np.nansum((mm - (terms @ fit)[..., 0]) ** 2, axis=1) / (count - 3))
    travel = fit[:, 1, 0] - fit[:, 2, 0]
    last, bend = np.sign(travel) * fit[:, 1:, 0].T
    errors = ratio(bend, scatter * np.sqrt(inverse[:, 2, 2]) + 1e-9 * np.abs(travel))

    # The same for a random walk, from a line through the speeds between readings.
    gaps = -np.diff(time, axis=1)
    middle, excess = time[:, 1:] + gaps / 2 + 0.5, -np.diff(mm, axis=1) - travel[:, None] * gaps
    leverage = np.nansum(gaps * middle**2, axis=1)
    gain = np.nansum(excess * middle, axis=1) / leverage
    wander = np.sqrt(np.nansum((excess - gain[:, None] * middle * gaps) ** 2, axis=1) * count / (count - 3))
    walk_errors = ratio(np.sign(travel) * gain * np.sqrt(leverage), wander + 1e-9 * np.abs(travel))

    # The parabola of a rise that is over still points up, so the newest part must be the fastest.
    part_days, part_mm = track.blocks(nodes, np.arange(PARTS + 1) * count[:, None] // PARTS)
    speeds = slopes(part_days, part_mm) * np.sign(travel)[:, None]
    going = (np.abs(travel) > BEYOND_DRIFT * wander) & (speeds.argmax(axis=1) == 0)
    passed = [
        going & (count >= readings) & (last >= growth * (last - 2 * bend)) & (errors >= clear) & (walk_errors >= walk)
        for readings, growth, clear, walk in LIMITS.values()
    ]
    return np.select(passed, list(LIMITS), GREEN), last / span
