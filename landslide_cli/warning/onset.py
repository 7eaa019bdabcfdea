"""Where an acceleration began and what shape it has, found by walking back through the stages in which speed rose."""

from typing import NamedTuple

import numpy as np

from landslide_cli.methods.series import Array
from landslide_cli.warning.velocity import Profile

# A stage is a rise by this factor, beyond this many standard errors of both speeds.
STAGE, MARGIN = 1.15, 0.85
# The walk ends at a speed this many times higher, or at a plateau that reaches this many times further back.
EARLIER_EPISODE, PLATEAU = 1.8, 4.0


class Rise(NamedTuple):
    stages: Array  # less those in which speed fell; one jump, however large, is one stage
    block: Array  # of the onset
    onset: Array  # days ago
    readings: Array  # since the onset
    growth: Array  # present speed over that at the onset, at the least
    current: Array  # whether speed is still rising
    doubling: Array  # days that the last doubling of speed took: the time left, if inverse velocity is straight
    # The doubling before, over the last: two if inverse velocity is straight, one if growth is merely exponential.
    quickening: Array


def find_rise(profile: Profile) -> Rise:
    speed, age, margin = profile.speed, profile.age, MARGIN * profile.error
    low, high = speed - margin, np.maximum(speed, 0) + margin
    rows = np.arange(len(low))
    stages, setbacks, onset = np.zeros((3, len(rows)), int)
    floor, walking = low[:, 0], np.ones(len(rows), bool)
    for block in range(1, low.shape[1]):
        walking &= ~(low[:, block] > EARLIER_EPISODE * high[rows, onset])
        walking &= (onset == 0) | (age[:, block - 1] < PLATEAU * age[rows, onset])
        stage = walking & (STAGE * high[:, block] < floor)
        setbacks += low[:, block] > STAGE**2 * high[:, block - 1]
        stages, setbacks = stages + stage * (1 - setbacks), setbacks * ~stage
        onset = np.where(stage, block, onset)
        # Longer blocks can vouch for a speed that a short one left in doubt.
        floor = np.where(stage, low[:, block], np.fmax(floor, np.minimum(low[:, block], speed[rows, onset])))
    half, quarter = time_since(profile, 1 / 2), time_since(profile, 1 / 4)
    # Speed that rose and then held passed a half and two thirds of its present value at about the same time.
    levelled = time_since(profile, 2 / 3) > 0.78 * half
    return Rise(
        stages,
        onset,
        age[rows, onset],
        profile.lag[rows, onset],
        speed[:, 0] / high[rows, onset],
        (speed[:, 0] > np.fmax.reduce(low[:, 1:4], axis=1)) & ~levelled,
        half,
        quarter / half - 1,
    )


def time_since(profile: Profile, share: float) -> Array:
    """Days since speed was last down to a share of the present one; NaN if it never was."""
    speed, age = profile.speed, profile.age
    wanted = share * np.where(speed[:, 0] > 0, speed[:, 0], np.nan)
    below = speed <= wanted[:, None]
    rows, block = np.arange(len(speed)), below.argmax(axis=1)
    before = np.where(block > 0, speed[rows, block - 1], np.nan)
    part = np.log(before / wanted) / np.log(before / np.maximum(speed[rows, block], wanted / 3))
    return age[rows, block - 1] * (1 - part) + age[rows, block] * part - age[:, 0]
