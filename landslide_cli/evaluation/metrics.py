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
    rows = rows[rows.observed_mm.notna() & rows.forecast_mm.notna()]
    observed = rows.observed_mm.to_numpy()
    error = rows.forecast_mm.to_numpy() - observed
    each = {
        "rmse_mm": error**2,
        "mae_mm": np.abs(error),
        "mape_percent": 100 * np.abs(ratio(error, observed)),
        "bias_mm": error,
        "near_zero": np.abs(observed) < NEAR_ZERO_MM,
    }
    if "last_mm" in rows:
        each["persistence_mae_mm"] = np.abs(rows.last_mm.to_numpy() - observed)
    for level in (80, 95):
        if f"lo{level}" in rows:
            low, high = rows[f"lo{level}"].to_numpy(), rows[f"hi{level}"].to_numpy()
            each[f"cover{level}"] = (low <= observed) & (observed <= high)
            each[f"interval{level}_mm"] = interval_score(low, high, observed, level)
    groups = pd.DataFrame(each, index=rows.index).groupby([rows[key] for key in by], sort=False, observed=True)
    table = groups.mean()
    table.insert(0, "count", groups.size())
    table["rmse_mm"] **= 0.5
    if "last_mm" in rows:
        table["skill"] = 1 - ratio(table.mae_mm.to_numpy(), table.persistence_mae_mm.to_numpy(), np.nan)
    near_zero = table.pop("near_zero") > 0
    table["mape_percent"] = table.mape_percent.mask(near_zero)
    table["note"] = np.where(near_zero, f"no MAPE: displacement within {NEAR_ZERO_MM:g} mm of zero", "")
    return table.reset_index()
