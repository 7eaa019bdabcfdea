"""Which origins a backtest uses."""

import math

import numpy as np

from landslide_cli.errors import InputError
from landslide_cli.methods.series import Array
from landslide_cli.records.site import Site


def backtest_origins(
    site: Site, horizon: int, start: np.datetime64 | None, every: int | None, most: int, bounded: bool = False
) -> Array:
    """By default, up to `most` origins over the later half of the record. A given start or interval is kept
    exactly, unless `bounded` thins it to `most`."""
    last = site.length - 2
    if start is None:
        first = min(site.length // 2, last)
    else:
        first = int(np.searchsorted(site.times, start))
        if first > last:
            latest = site.grid.labels(np.array(max(last, 0))).astype("datetime64[s]")
            raise InputError(f"backtest.start: nothing was read after that origin. Start by {latest}.")
    origins = np.arange(max(first, 0), last + 1, every or 1)
    if len(origins) <= most or not (bounded or (start is None and every is None)):
        return origins
    stride = math.ceil(len(origins) / most)
    # A stride that divides the year would test the same few months again and again.
    season = round(site.step.season)
    while season >= 4 and season / math.gcd(stride, season) < 4:
        stride += 1
    # End where every horizon can still be scored, so that horizons are compared on the same origins.
    origins = origins[: max(int(np.searchsorted(origins, site.length - horizon)), most)]
    return origins[::-1][::stride][::-1]
