"""Error metrics, as pure functions of backtest rows."""

import numpy as np
import pandas as pd

from landslide_cli.methods.series import Array, ratio

# A percentage of a displacement this close to zero says nothing.
NEAR_ZERO_MM = 1.0


def interval_score(low: Array, high: Array, observed: Array, level: int) -> Array:
    """Winkler's score: the band's width, plus a penalty for each mm outside it.

    >>> float(interval_score(np.array(0.0), np.array(4.0), np.array(5.0), 80))
    14.0
    """
    return high - low + 200 / (100 - level) * (np.maximum(low - observed, 0) + np.maximum(observed - high, 0))


def score(rows: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Metrics for each group of the rows that have both `forecast_mm` and `observed_mm`.

    Skill needs `last_mm`, the last reading at the origin, which is what persistence forecasts. It is one minus
    the ratio of the two MAEs on the same rows: above zero is better than persistence.
    """
    scored = np.flatnonzero(~np.isnan(rows.observed_mm.to_numpy(float) + rows.forecast_mm.to_numpy(float)))

    def values(name: str) -> Array:
        return rows[name].to_numpy(float)[scored]

    observed = values("observed_mm")
    error = values("forecast_mm") - observed
    each = {
        "rmse_mm": error**2,
        "mae_mm": np.abs(error),
        "mape_percent": 100 * np.abs(ratio(error, observed)),
        "bias_mm": error,
        "near_zero": np.abs(observed) < NEAR_ZERO_MM,
    }
    if "last_mm" in rows:
        each["persistence_mae_mm"] = np.abs(values("last_mm") - observed)
    for level in (80, 95):
        if f"lo{level}" in rows:
            low, high = values(f"lo{level}"), values(f"hi{level}")
            each[f"cover{level}"] = (low <= observed) & (observed <= high)
            each[f"interval{level}_mm"] = interval_score(low, high, observed, level)
    # Groups come in the order of their first rows.
    group = np.zeros(len(scored), int)
    for key in by:
        codes, distinct = pd.factorize(rows[key], use_na_sentinel=False)
        group = pd.factorize(group * len(distinct) + codes[scored])[0]
    first, count = scored[np.unique(group, return_index=True)[1]], np.bincount(group)
    means = {name: np.bincount(group, column) / count for name, column in each.items()}
    near_zero = means.pop("near_zero") > 0
    means["rmse_mm"] **= 0.5
    means["mape_percent"][near_zero] = np.nan
    if "last_mm" in rows:
        means["skill"] = 1 - ratio(means["mae_mm"], means["persistence_mae_mm"], np.nan)
    notes = pd.array(["", f"no MAPE: displacement within {NEAR_ZERO_MM:g} mm of zero"], "str").take(
        near_zero.astype(int)
    )
    return pd.DataFrame({key: rows[key].array.take(first) for key in by} | {"count": count} | means | {"note": notes})
