"""Errors of one-step predictions, in the forms that the papers print."""

import numpy as np
import pandas as pd

from landslide_cli.evaluation.metrics import NEAR_ZERO_MM, score
from landslide_cli.outputs.words import as_text

READINGS = ("observed_mm", "forecast_mm", "last_mm")
KEYS = ["point", "model", "variant", "split"]


def periodic_part(predictions: pd.DataFrame) -> pd.DataFrame:
    """The same rows, with the periodic part in the displacement's columns."""
    return predictions.assign(**{name: predictions[f"periodic_{name}"] for name in READINGS})


def errors_beside_persistence(rows: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    rows = rows.dropna(subset=list(READINGS))
    table, persistence = score(rows, by), score(rows.assign(forecast_mm=rows.last_mm), by)
    table.insert(table.columns.get_loc("persistence_mae_mm"), "persistence_rmse_mm", persistence.rmse_mm)
    return table


def training_metrics(predictions: pd.DataFrame) -> pd.DataFrame:
    both = [predictions.assign(quantity="cumulative"), periodic_part(predictions).assign(quantity="periodic")]
    return errors_beside_persistence(pd.concat(both, ignore_index=True), [*KEYS, "quantity", "drivers"])


def comparison(rows: pd.DataFrame) -> pd.DataFrame:
    """The GWO-ELM paper's Tables 4 and 5, one row for each model and time."""
    rows = rows.dropna(subset=["observed_mm", "forecast_mm"])
    miss, size = (rows.forecast_mm - rows.observed_mm).abs(), rows.observed_mm.abs()
    return rows[["point", "model", "time", "observed_mm", "forecast_mm"]].assign(
        absolute_error_mm=miss, relative_error_percent=100 * miss / size.where(size >= NEAR_ZERO_MM)
    )


def comparison_summary(table: pd.DataFrame) -> pd.DataFrame:
    """The foot of those tables: min, max, mean and RMSE, for each point and model."""
    by = ["point", "model"]
    errors = table.groupby(by, sort=False)[["absolute_error_mm", "relative_error_percent"]]
    scores = score(table, by).set_index(by)
    parts = {
        "min": errors.min(),
        "max": errors.max(),
        "mean": pd.DataFrame({"absolute_error_mm": scores.mae_mm, "relative_error_percent": scores.mape_percent}),
        "RMSE": pd.DataFrame({"absolute_error_mm": scores.rmse_mm, "relative_error_percent": np.nan}),
    }
    return pd.concat(parts, names=["statistic"]).reset_index()[[*by, "statistic", *errors.min().columns]]


def side_by_side(table: pd.DataFrame, summary: pd.DataFrame) -> pd.DataFrame:
    """One point's comparison as the paper lays it out: a row for each time, then the foot."""
    body = table.assign(statistic=as_text(table[["time"]]).time.to_numpy())
    models = dict(list(pd.concat([body, summary]).set_index("statistic").groupby("model", sort=False)))
    columns = {"measured (mm)": next(iter(models.values())).observed_mm}
    for model, part in models.items():
        columns |= {f"{model} (mm)": part.forecast_mm, f"{model} error (mm)": part.absolute_error_mm}
        columns[f"{model} error (%)"] = part.relative_error_percent
    return pd.DataFrame(columns).rename_axis("time").reset_index()
