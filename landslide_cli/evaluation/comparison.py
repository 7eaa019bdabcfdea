"""How the metrics moved between two runs."""

import numpy as np
import pandas as pd

from landslide_cli.methods.series import ratio

WATCHED = ["mae_mm", "rmse_mm", "interval80_mm"]
# Rounding in the files must not fail a build.
SLACK_MM = 0.001


def compare_metrics(old: pd.DataFrame, new: pd.DataFrame, tolerance: float) -> pd.DataFrame:
    """A row for each point, model and metric, averaged over horizons. Anything that `new` lacks is lost."""
    keys = [key for key in ("point", "model", "horizon", "set", "split", "quantity") if key in old and key in new]
    watched = [name for name in WATCHED if name in old]

    def long(table: pd.DataFrame, name: str) -> pd.DataFrame:
        means = (
            table.reindex(columns=keys + watched)
            .astype(dict.fromkeys(keys, str) | dict.fromkeys(watched, float))
            .groupby(keys, dropna=False)
            .mean()
        )
        return means.reset_index().melt(keys, watched, "metric", name)

    both = long(old, "old").dropna(subset="old").merge(long(new, "new"), "left", [*keys, "metric"])
    groups = both.groupby([*(key for key in keys if key != "horizon"), "metric"], sort=False, dropna=False)
    table = groups[["old", "new"]].mean(skipna=False).reset_index()
    table["change_percent"] = 100 * ratio((table.new - table.old).to_numpy(), table.old.to_numpy(), np.nan)
    margin = table.old * tolerance + SLACK_MM
    verdicts = {
        "lost": table.new.isna(),
        "worse": table.new > table.old + margin,
        "better": table.new < table.old - margin,
    }
    table["verdict"] = np.select(list(verdicts.values()), list(verdicts), "same")
    return table.sort_values(
        "verdict", key=lambda column: column.map({"lost": 0, "worse": 1, "better": 2, "same": 3}), kind="stable"
    )
