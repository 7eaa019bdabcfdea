"""What a point did next when it last moved as it does now, and how long its spells of speed have lasted."""

import numpy as np

from landslide_cli.methods.series import Array, delay, ratio
from landslide_cli.models.history import History

LEADS = np.array([1, 2, 4, 8, 16, 32])
# Two moments are compared by their mean speed over these many steps.
SPANS = (1, 3, 12)
# Speeds are compared on a scale that is nearly logarithmic. Moments this far apart on it count about a third.
ALIKE = 0.6
# The same, for the time of year, as a share of the year.
SAME_SEASON = 0.1
# Until there are more precedents than this, the point is expected to do what it usually does.
FEW = 0.3


def describe_precedents(history: History) -> tuple[Array, Array]:
    """Features; and by (row, horizon, 2) the path that followed like moments, of any season and of this one."""
    tamed = np.arcsinh(history.change)
    total = np.cumsum(tamed, axis=1)
    speeds = [(total - delay(total, span)) / span for span in SPANS]
    distance = sum((speed - speed[:, -1:]) ** 2 for speed in speeds) / (len(SPANS) * ALIKE**2)
    years_ago = np.arange(tamed.shape[1])[::-1] / (history.step.season or np.inf)
    in_season = np.exp(-(((years_ago - np.rint(years_ago)) / SAME_SEASON) ** 2))
    likeness = np.exp(-distance) * history.measured
    likeness = np.stack([likeness, np.sqrt(likeness) * in_season], axis=1)

    usual = ratio(total[:, -1], history.age)[:, None]
    followed, counts, lasting = [], [], []
    for lead in LEADS:
        next_speed = (total[:, lead:] - total[:, :-lead]) / lead
        count = likeness[..., :-lead].sum(axis=-1)
        followed.append((np.vecdot(likeness[..., :-lead], next_speed[:, None]) + FEW * usual) / (count + FEW))
        counts.append(np.log1p(count / lead) / 2)
        # Untamed, so that the fastest spells say how much of a speed is left some steps later.
        before, after = history.change[:, :-lead], history.change[:, lead:]
        lasting.append(2 * ratio(np.vecdot(before, after), np.vecdot(history.change, history.change)))
    paths = path_of(np.sinh(np.stack(followed, axis=-1)), history.horizon)
    return np.column_stack([*followed, *counts[::3], *lasting]), paths.transpose(0, 2, 1)


def path_of(speeds: Array, horizon: int) -> Array:
    """From the mean speed up to each of `LEADS`, on a last axis, to the movement by each step."""
    steps = np.arange(1, horizon + 1)
    return speeds @ np.array([np.interp(steps, LEADS, each) for each in np.eye(len(LEADS))]) * steps
