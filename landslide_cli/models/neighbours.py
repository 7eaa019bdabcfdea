"""What the other points of a site have just done, in a form that has no unit or sign."""

import numpy as np

from landslide_cli.methods.series import Array, bridge, ratio
from landslide_cli.models.history import direction

SPAN = 48


def pace(readings: Array) -> Array:
    """Each step's downslope movement against the point's own typical step, from `SPAN + 1` readings a row."""
    change = np.diff(bridge(readings - np.fmax.reduce(readings, axis=1, keepdims=True)), axis=1)
    known = ~np.isnan(readings[:, 1:]) & (np.cumsum(~np.isnan(readings[:, :-1]), axis=1) > 0)
    typical = ratio(np.abs(change * known).sum(axis=1), known.sum(axis=1)) * direction(change)
    return np.where(known & (typical != 0)[:, None], np.arcsinh(ratio(change, typical[:, None])), np.nan)


def tally(paces: Array) -> Array:
    """(row, 2, step): pace and presence, in a form that adds up over points."""
    return np.stack([np.nan_to_num(paces), ~np.isnan(paces)], axis=1)


def others(site_tally: Array, own_pace: Array) -> Array:
    """The mean pace of every point but the row's own; NaN where there is no other."""
    rest = site_tally - tally(own_pace)
    return ratio(rest[:, 0], rest[:, 1], np.nan)
