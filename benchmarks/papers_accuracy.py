"""The papers' models, with default settings, on simulated reservoir slopes: `python -m benchmarks.papers_accuracy`."""

import json
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from landslide_cli.config import load_config
from landslide_cli.evaluation.metrics import score
from landslide_cli.simulation.instruments import Instrument
from landslide_cli.simulation.samples import SAMPLES
from landslide_cli.simulation.slope import Slope
from landslide_cli.simulation.weather import Climate
from landslide_cli.workflows.backtest import backtest
from landslide_cli.workflows.job import Job

SLOPES = 24
SETTINGS = {
    "data": {"file": "slope.csv", "time": "date", "points": "GPS"}
    | {"drivers": {"rainfall_mm": "rain", "reservoir_m": "reservoir"}},
    "step": "month",
    "horizon": 6,
}


def slope(seed: int) -> pd.DataFrame:
    """Six years of monthly surveys. On every second slope, the largest early step gains three years' movement."""
    random = np.random.default_rng(1_000 + seed)
    table = replace(
        SAMPLES["reservoir"],
        count=72,
        points={"GPS": random.uniform(100, 400)},
        climate=Climate.draw(random, monsoon=True),
        slope=Slope.draw(random, "reservoir"),
        instrument=Instrument(noise=random.uniform(5, 10)),
    ).table(1_000 + seed)
    table.loc[table.GPS.diff()[3:18].idxmax() :, "GPS"] += seed % 2 * np.ptp(table.GPS) / 2
    return table


def main() -> None:
    scores = []
    with tempfile.TemporaryDirectory() as name:
        for seed in range(SLOPES):
            table, config = slope(seed), Path(name) / "slope.yaml"
            table.to_csv(config.with_suffix(".csv"), index=False)
            origins = {"start": f"{table.date[30 + seed % 5]:%Y-%m}", "every": 5}
            config.write_text(json.dumps(SETTINGS | {"backtest": origins}))
            rows = backtest(Job(load_config(config)), ["elm", "gwo-elm", "svr", "drift"]).tables["backtest"]
            scores.append(score(rows, ["model"]).assign(ratio=lambda each: 1 - each.skill))
    table = pd.concat(scores).groupby("model", sort=False)
    summary = table.agg(
        mae_over_persistence=("ratio", lambda ratios: np.exp(np.log(ratios).mean())),
        worst_slope=("ratio", "max"),
        cover80=("cover80", "mean"),
        cover95=("cover95", "mean"),
    )
    print(summary.round(2).to_string())


if __name__ == "__main__":
    main()
