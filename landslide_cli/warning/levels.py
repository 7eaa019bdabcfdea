"""From evidence to a level. Every limit is a ratio to the point's own noise or history."""

from enum import IntEnum

import numpy as np

from landslide_cli.methods.series import Array

LEVELS = ("green", "yellow", "orange", "red")
GREEN, YELLOW, ORANGE, RED, UNKNOWN = range(5)
NAMES = (*LEVELS, "unknown")
ACTIONS = {
    "green": "Keep to routine monitoring.",
    "yellow": "Check the instrument, and measure more often.",
    "orange": "Have an engineer assess the slope now, and prepare to restrict access.",
    "red": "Call the responsible engineer at once, and follow the site's emergency plan.",
    "unknown": "Restore the measurements. Do not assume that the slope is safe.",
}
FEWEST_READINGS = 6
# Tangent angles of 80 and 85 degrees (Xu et al. 2009), as multiples of the steady rate.
FAST, VERY_FAST = 5.67, 11.43
# Below this multiple of the steady rate nothing more is looked into.
QUICKENED = 1.4
CHART_LIMIT = 3.0

Evidence = dict[str, Array]


class Cause(IntEnum):
    """Why a reading has its level."""

    STILL = 0
    STEADY = 1
    FASTER = 2
    UNEXPLAINED = 3
    JUMP = 4
    RISING = 5
    SURGING = 6
    ACCELERATING = 7
    CONVERGING = 8
    PLAN = 9
    TOO_FEW = 10
    STUCK = 11


def quickened(found: Evidence) -> Array:
    """The gate to the costlier evidence."""
    return found["speed"] - 2.5 * found["error"] > QUICKENED * found["steady"]


def judge(found: Evidence) -> tuple[Array, Array]:
    """The default level of each reading, and its cause. Evidence that was not worked out is NaN, and fails any test."""
    speed, error, steady, peak = (found[name] for name in ("speed", "error", "steady", "peak"))
    growth, stages = found["growth"], found["stages"]
    sure, clear = speed - 2 * error, speed > 4.5 * error
    usual = steady + found["steady_error"]
    rising = clear & (growth >= 1.7) & (stages >= 2) & (found["gain"] > 0)
    accelerating = rising & (growth >= 3) & (stages >= 3) & (sure > 1.2 * peak)
    converging = (
        accelerating
        & (growth >= 4)
        & (stages >= 4)
        & (found["rising_readings"] >= 8)
        & (found["left"] < 0.4 * found["onset"])
        & (sure > 1.5 * peak)
    )
    surging = clear & (found["confirmed"] > VERY_FAST * usual) & (sure > 1.5 * peak)
    faster = clear & (
        (sure > 3 * usual)
        | (sure > FAST * found["slowest"] + VERY_FAST * found["steady_error"])
        & (speed > 0.7 * steady)
        & (speed > 20 * error)
    )
    rules = [
        (found["count"] < FEWEST_READINGS, UNKNOWN, Cause.TOO_FEW),
        (found["stuck"] > 0, UNKNOWN, Cause.STUCK),
        (converging, RED, Cause.CONVERGING),
        (accelerating, ORANGE, Cause.ACCELERATING),
        (surging, ORANGE, Cause.SURGING),
        (found["jump"] != 0, YELLOW, Cause.JUMP),
        (rising & (sure > peak), YELLOW, Cause.RISING),
        (faster, YELLOW, Cause.FASTER),
        (found["chart"] > CHART_LIMIT, YELLOW, Cause.UNEXPLAINED),
        (speed > 3 * error, GREEN, Cause.STEADY),
    ]
    tests, levels, causes = zip(*rules)
    return np.select(tests, levels, GREEN).astype(np.int8), np.select(tests, causes, Cause.STILL).astype(np.int8)
