"""A bank of damped level-and-velocity filters, weighted by the errors each has just made."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from landslide_cli.methods.series import Array

SPAN = 128
RECENT = 32
# Low gains suit noisy instruments, high gains precise ones. The last filter repeats the last reading.
GAINS = [(a, a * b, d) for a in (0.15, 0.4, 1) for b in (0.03, 0.2, 1) for d in (0.75, 0.97)] + [(0.3, 0, 0), (1, 0, 0)]
LEVEL_GAIN, VELOCITY_GAIN, DAMPING = np.array(GAINS).T


@dataclass(frozen=True)
class Filtered:
    """Level and velocity by (row, filter, recent step), and each filter's weight by (row, filter)."""

    level: Array
    velocity: Array
    weight: Array

    def paths(self, horizon: int, origins: int = 1) -> Array:
        """The weighted forecast from each of the last `origins` steps: (row, origin, horizon)."""
        weight = self.weight[..., None]
        level = (self.level[..., -origins:] * weight).sum(axis=1)
        return level[..., None] + (self.velocity[..., -origins:] * weight).transpose(0, 2, 1) @ reach(horizon)


def reach(horizon: int) -> Array:
    """How many steps' worth of its velocity each filter travels, by (filter, horizon)."""
    return np.cumsum(DAMPING[:, None] ** np.arange(1, horizon + 1), axis=1)


@cache
def impulse_responses(recent: int) -> Array:
    """The filters are linear, so running them once on unit impulses turns every later run into one product."""
    level, velocity = np.zeros((2, SPAN, len(GAINS)))
    level[0] = 1
    states = []
    for reading in np.eye(SPAN):
        velocity = velocity * DAMPING
        miss = reading[:, None] - level - velocity
        level, velocity = level + velocity + LEVEL_GAIN * miss, velocity + VELOCITY_GAIN * miss
        states.append(np.stack([level, velocity], axis=1))
    return np.stack(states[-recent:], axis=-1).reshape(SPAN, -1)


def run_filters(position: Array, seen: Array, recent: int = RECENT) -> Filtered:
    """Filter gap-free (row, time) positions of about unit scale. Only `seen` readings count as errors."""
    states = (position[:, -SPAN:] @ impulse_responses(recent)).reshape(len(position), 2, len(GAINS), recent)
    level, velocity = states[:, 0], states[:, 1]
    loss = np.full((len(position), len(GAINS)), 1e-6)
    for ahead in (1, 4):
        miss = velocity[..., -RECENT:-ahead] * reach(ahead)[:, -1:]
        miss += level[..., -RECENT:-ahead]
        miss -= position[:, None, ahead - RECENT :]
        weight = (
            seen[:, ahead - RECENT :] * (0.3 + 0.7 * seen[:, -RECENT:-ahead]) * 0.93 ** np.arange(RECENT - ahead)[::-1]
        )
        loss += (np.abs(miss, out=miss) @ weight[..., None])[..., 0] / ahead**0.5
    weight = (loss.min(axis=1, keepdims=True) / loss) ** 8
    return Filtered(level, velocity, weight / weight.sum(axis=1, keepdims=True))
