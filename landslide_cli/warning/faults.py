"""Readings that cannot be taken at their word: an unconfirmed jump, a stuck sensor, a feed gone quiet."""

import numpy as np

from landslide_cli.methods.series import Array, quantile_known
from landslide_cli.steps import Step
from landslide_cli.warning.baseline import slopes
from landslide_cli.warning.track import Track

JUMP_ERRORS = 6.0
STUCK_CHANCE, FEWEST_REPEATS, RECENT = 1e-7, 3, 64


def jump(track: Track, nodes: Array, noise: Array) -> Array:
    """How far the newest reading lies from where the ones before were heading, in mm; zero unless that is far."""
    days, mm = track.blocks(nodes, np.arange(5))
    rates, span = slopes(days, mm), days[:, 0] - days[:, 1]
    expected = span * (mm[:, 1] - mm[:, 3]) / (days[:, 1] - days[:, 3])
    error = noise[:, 0] * 2**0.5 * np.maximum(span / (days[:, 1] - days[:, 3]), 1)
    surprise = rates[:, 0] * span - expected
    sudden = np.abs(rates[:, 0]) > 3 * np.abs(rates[:, 1])
    sudden |= rates[:, 0] * rates[:, 1] < 0
    far = np.minimum(np.abs(surprise), np.abs(rates[:, 0] * span)) > JUMP_ERRORS * error
    return np.where(far & sudden, surprise, 0)


def stuck_for(track: Track, nodes: Array) -> Array:
    """How many readings have repeated the one before, where this point could hardly do that by itself; else zero."""
    stuck = np.zeros(len(nodes), int)
    if (flat := track.change[nodes] == 0).any():
        run = track.unchanged_for[nodes[flat]]
        alive = track.back(nodes[flat], run)
        seen = np.minimum(track.count[alive] - 1, RECENT)
        repeated = track.repeats[alive] - track.repeats[track.back(alive, seen)]
        chance = (repeated + 1) / (seen + 2)
        lively = (seen >= 4) & (chance < 0.4) & (run * np.log(chance) < np.log(STUCK_CHANCE))
        # A point that never rests, or that was moving by many units of its gauge, needs less proof.
        last_steps = track.change[track.back(alive[:, None], np.arange(3))] / track.resolution[alive, None]
        fast = (last_steps >= 10).all(axis=1) | (last_steps <= -10).all(axis=1) | (chance < 1 / 20) & (repeated == 0)
        stuck[flat] = np.where((lively | fast) & (run >= FEWEST_REPEATS), run, 0)
    return stuck


def fresh_days(track: Track, nodes: Array, step: Step) -> Array:
    """How long after a reading the next is clearly overdue: three of its usual intervals."""
    days, _ = track.blocks(nodes, np.arange(14))
    usual = np.nan_to_num(quantile_known(-np.diff(days, axis=1), 0.6), nan=step.days)
    # A logger's file may be fetched only once a step. And an old habit of rare surveys excuses only so much.
    usual = np.clip(usual, min(step.days, 1), max(4 * step.days, 31))
    # A survey labelled by the start of its month is followed within two months.
    return np.where(usual < 28, 3, 2.5) * usual
