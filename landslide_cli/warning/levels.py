"""From evidence to a level. Every limit is a ratio to the point's own noise or history."""

from enum import IntEnum

import numpy as np

from landslide_cli.methods.series import Array
from landslide_cli.warning.onset import Rise
from landslide_cli.warning.velocity import Profile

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
FEWEST_READINGS, SHORT_RECORD = 6, 60
# Standard errors by which a speed must stand out before it can raise a level.
CLEAR = 4.5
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


def grade_rise(rise: Rise, profile: Profile, peak: Array, found: Evidence, readings_left: Array | float) -> Array:
    """The level that the shape of an acceleration earns. `readings_left` is how many its last doubling took."""
    speed, error = profile.speed[:, 0], profile.error[:, 0]
    sure, usual = speed - 2 * error, found["steady"] + found["steady_error"]
    # A jump is no stage until the next reading confirms it.
    rise = rise._replace(stages=rise.stages - (found["jump"] != 0))
    # A long window still shows a rise that the newest readings say is over.
    going = (speed > CLEAR * error) & (found["speed"] + 2 * found["error"] >= speed) & (rise.stages >= 2)
    # A record that is mostly acceleration has no steady rate to be compared with.
    throughout = (rise.readings >= np.maximum(0.4 * found["count"], 10)) & (found["count"] <= SHORT_RECORD)
    rising = going & rise.current & (rise.growth >= 1.5) & (sure > peak)
    accelerating = rising & (sure > 1.5 * peak) & (rise.stages >= 3) & (rise.growth >= 3) & (sure > 3 * usual)
    accelerating |= (
        rising & throughout & np.where(rise.stages >= 3, rise.growth >= 2, (rise.growth >= 3) & (rise.readings >= 14))
    )
    # Most accelerations die out. The more readings are still to come before failure, the more proof can be awaited.
    patience = np.clip(np.log2(readings_left) / 4, -0.25, 1)
    proven = (rise.stages >= 4.5 + 3.5 * patience) & (rise.growth >= 5 * 4 ** np.maximum(patience, 0))
    proven &= (rise.quickening >= 0.7 + 0.4 * np.maximum(patience, 0)) & (speed > 12 * error)
    proven |= throughout & (rise.stages >= 4) & (rise.growth >= 3.5) & (rise.quickening >= 0.8) & (patience < 0.9)
    unmistakable = (rise.stages >= 8) & (rise.growth >= 30) & (rise.quickening >= 1.3) & (speed > 12 * error)
    converging = going & rise.current & (rise.readings >= 8)
    converging &= proven & (sure > 1.5 * peak) | unmistakable & (sure > 0.6 * peak)
    return np.select([converging, accelerating, rising], [RED, ORANGE, YELLOW], GREEN)


def judge(found: Evidence) -> tuple[Array, Array]:
    """The default level of each reading, and its cause. Evidence that was not worked out is NaN, and fails any test."""
    speed, error, steady, grade = (found[name] for name in ("speed", "error", "steady", "grade"))
    sure, clear = speed - 2 * error, speed > CLEAR * error
    usual = steady + found["steady_error"]
    surging = clear & (found["confirmed"] > VERY_FAST * usual) & (sure > 1.5 * found["peak"])
    # Once a point has been fast for half its record, its steady rate is that speed; its slowest still tells.
    slowest = found["slowest"] + 2 * found["steady_error"]
    # The slowest stretch of a short record may already have been part of the acceleration.
    still_fast = (sure > np.where(found["count"] <= 2 * SHORT_RECORD, 3, FAST) * slowest) & (speed > 0.7 * steady)
    still_fast |= sure > VERY_FAST * slowest
    faster = clear & ((sure > 3 * usual) | still_fast & (found["width"] == 1))
    rules = [
        (found["count"] < FEWEST_READINGS, UNKNOWN, Cause.TOO_FEW),
        (found["stuck"] > 0, UNKNOWN, Cause.STUCK),
        (grade == RED, RED, Cause.CONVERGING),
        (grade == ORANGE, ORANGE, Cause.ACCELERATING),
        (surging, ORANGE, Cause.SURGING),
        (found["jump"] != 0, YELLOW, Cause.JUMP),
        (grade == YELLOW, YELLOW, Cause.RISING),
        (faster, YELLOW, Cause.FASTER),
        (found["chart"] > CHART_LIMIT, YELLOW, Cause.UNEXPLAINED),
        (speed > 3 * error, GREEN, Cause.STEADY),
    ]
    tests, levels, causes = zip(*rules)
    return np.select(tests, levels, GREEN).astype(np.int8), np.select(tests, causes, Cause.STILL).astype(np.int8)
