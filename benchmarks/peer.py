"""statsforecast's AutoETS with bands, on the same questions. It runs in an environment of its own.

python peer.py tile FILE HORIZON HOLD_BACK OUT.csv
python peer.py cases FOLDER
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from statsforecast.models import AutoETS


def forecast(values: pd.Series, horizon: int, season: int = 1) -> dict[str, np.ndarray]:
    past = values.interpolate().dropna().to_numpy()[-1024:]
    return AutoETS(season_length=season).forecast(past, horizon, level=[80, 95])


def tile(path: str, horizon: int, hold_back: int, out: str) -> None:
    """An EGMS file on a 12-day grid that counts from its first date."""
    table = pd.read_csv(path, index_col="pid").filter(regex=r"^\d{8}$")
    dates = pd.to_datetime(table.columns)
    steps = np.ceil((dates - dates[0]).days / 12).astype(int)
    grid = table.T.groupby(steps).last().reindex(range(steps[-1] + 1 - hold_back))
    rows = [forecast(grid[point], horizon) for point in grid]
    columns = {
        name: np.concatenate([row[name] for row in rows]) for name in ("mean", "lo-80", "hi-80", "lo-95", "hi-95")
    }
    labels = {"point": grid.columns.repeat(horizon), "horizon": np.tile(np.arange(1, horizon + 1), len(rows))}
    pd.DataFrame(labels | columns).to_csv(out, index=False)


def cases(folder: Path) -> None:
    for path in sorted(folder.glob("*.yaml")):
        config = yaml.safe_load(path.read_text())
        table = pd.read_csv(folder / config["data"]["file"], index_col=0, parse_dates=True)
        first = table.index.get_loc(pd.Timestamp(config["backtest"]["start"]))
        for point in config["data"]["points"]:
            for origin in range(first, len(table) - 1, config["backtest"]["every"]):
                if np.isfinite(table[point].iloc[origin]):
                    forecast(table[point][: origin + 1], config["horizon"], 12 if config["step"] == "month" else 1)


if __name__ == "__main__":
    if sys.argv[1] == "tile":
        tile(sys.argv[2], int(sys.argv[3]), int(sys.argv[4]), sys.argv[5])
    else:
        cases(Path(sys.argv[2]))
