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
CLEAR = 5.5
# Multiples of the steady rate. The last two are tangent angles of 80 and 85 degrees (Xu et al. 2009).
FASTER, FAST, VERY_FAST = 3.0, 5.67, 11.43
# A speed is new to a point at this multiple of its earlier peak.
NEW_PEAK = 1.5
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
    CURVING = 12


def quickened(found: Evidence) -> Array:
    """The gate to the costlier evidence."""
    return found["speed"] - 2.5 * found["error"] > QUICKENED * found["steady"]


def grade_rise(rise: Rise, profile: Profile, peak: Array, found: Evidence, readings_left: Array) -> Array:
    """The level that the shape of an acceleration earns. `readings_left` is how many its last doubling took."""
    speed, error = profile.speed[:, 0], profile.error[:, 0]
    sure, usual, growth = speed - 2 * error, found["steady"] + found["steady_error"], rise.growth
    # A jump is no stage until the next reading confirms it.
    stages = rise.stages - (found["jump"] != 0)
    # A long window still shows a rise that the newest readings say is over.
    going = rise.current & (stages >= 2) & (speed > CLEAR * error) & (found["speed"] + 2 * found["error"] >= speed)
    unprecedented = sure > NEW_PEAK * peak
    # A short record that is mostly acceleration has no steady rate to be compared with, and few stages to show.
    throughout = (found["count"] <= SHORT_RECORD) & (rise.readings >= np.maximum(0.45 * found["count"], 10))

    rising = going & (growth >= 1.5) & (sure > peak)
    accelerating = rising & unprecedented & (stages >= 3) & (growth >= 3) & (sure > FASTER * usual)
    accelerating |= going & (stages >= 5) & (growth >= 5) & (rise.quickening >= 1.2) & (sure > FASTER * usual)
    accelerating |= rising & throughout & np.where(stages >= 3, growth >= 2, (growth >= 3) & (rise.readings >= 14))

    # Most accelerations die out. The more readings are still to come before failure, the more proof can be awaited.
    patience = np.clip(np.log2(readings_left) / 4, -0.25, 1)
    waiting, precise = np.maximum(patience, 0), speed > 14 * error
    proven = precise & (stages >= 4.5 + 4.2 * patience) & (growth >= 7 * 2**waiting)
    proven &= (rise.quickening >= 0.8 + 0.6 * waiting) & (rise.onset >= 6 * rise.doubling)
    proven |= throughout & (stages >= 4) & (growth >= 3.5) & (rise.quickening >= 1) & (patience < 0.9)
    whole_record = rise.readings >= 0.7 * found["count"]
    proven |= whole_record & (stages >= 7) & (growth >= 6) & (rise.quickening >= 1.4) & (patience < 0.9)
    # A slope can fail without first passing the speed of an episode that it once survived.
    unmistakable = precise & (stages >= 8) & (growth >= 50) & (rise.quickening >= 1.1) & (sure > 0.6 * peak)
    # A long slow rise with one sudden doubling at its end has been given a push; it is not yet feeding on itself.
    pushed = (rise.quickening > 5) & (rise.readings > 20)
    converging = going & ~pushed & (rise.readings >= 8) & (proven & unprecedented | unmistakable)
    return np.select([converging, accelerating, rising], [RED, ORANGE, YELLOW], GREEN)


def judge(found: Evidence) -> tuple[Array, Array]:
    """The default level of each reading, and its cause. Evidence that was not worked out is NaN, and fails any test."""
    speed, error, steady, grade = (found[name] for name in ("speed", "error", "steady", "grade"))
    sure, clear = speed - 2 * error, speed > CLEAR * error
    usual = steady + found["steady_error"]
    surging = clear & (found["confirmed"] > VERY_FAST * usual) & (sure > NEW_PEAK * found["peak"])
    # Once a point has been fast for half its record, its steady rate is that speed; its slowest still tells.
    slowest = found["slowest"]
    # The slowest stretch of a short record may already have been part of the acceleration.
    still_fast = (sure > np.where(found["count"] <= 2 * SHORT_RECORD, FASTER, FAST) * slowest) & (speed > 0.7 * steady)
    still_fast |= sure > VERY_FAST * slowest
    faster = clear & ((sure > FASTER * usual) | still_fast & (found["width"] == 1))
    rules = [
        (found["count"] < FEWEST_READINGS, UNKNOWN, Cause.TOO_FEW),
        (found["stuck"] > 0, UNKNOWN, Cause.STUCK),
        (grade == RED, RED, Cause.CONVERGING),
        (grade == ORANGE, ORANGE, Cause.ACCELERATING),
        (surging, ORANGE, Cause.SURGING),
        (found["curve_level"] == ORANGE, ORANGE, Cause.CURVING),
        (found["jump"] != 0, YELLOW, Cause.JUMP),
        (grade == YELLOW, YELLOW, Cause.RISING),
        (found["curve_level"] == YELLOW, YELLOW, Cause.CURVING),
        (faster, YELLOW, Cause.FASTER),
        (found["chart"] > CHART_LIMIT, YELLOW, Cause.UNEXPLAINED),
        (speed > 3 * error, GREEN, Cause.STEADY),
    ]
    tests, levels, causes = zip(*rules)
    return np.select(tests, levels, GREEN).astype(np.int8), np.select(tests, causes, Cause.STILL).astype(np.int8)
