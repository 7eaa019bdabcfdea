"""Simulated sites of the sizes that users bring."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from landslide_cli.simulation.samples import SAMPLES


def write_config(path: Path, data: dict[str, object], step: str, horizon: int, as_of: object) -> Path:
    path.write_text(yaml.safe_dump({"data": data, "step": step, "horizon": horizon, "as_of": str(as_of)}))
    return path


def sampled(folder: Path, name: str, kind: str, points: int, count: int) -> Path:
    sample = replace(
        SAMPLES[kind], count=count, start="2005-01-01", points={f"P{n}": 300 / (1 + n % 9) for n in range(points)}
    )
    sample.table(seed=99).to_csv(folder / f"{name}.csv", index=False)
    (folder / f"{name}.yaml").write_text(sample.config(f"{name}.csv", seed=99))
    return folder / f"{name}.yaml"


def monthly(folder: Path, times: int) -> Path:
    return sampled(folder, f"monthly{times}", "reservoir", 9 * times, 84)


def daily(folder: Path, times: int) -> Path:
    return sampled(folder, f"daily{times}", "rain", 10 * times, 5_479)


def logger(folder: Path, times: int) -> Path:
    count, random = 1_000_000 * times, np.random.default_rng(99)
    minutes = np.arange(count)
    creep = np.cumsum(np.exp(np.sin(minutes / 80_000))) / 5_000
    points = {f"P{n}": (creep * (n + 1) + random.normal(0, 0.1, count)).round(2) for n in range(3)}
    dates = np.datetime64("2005-01-01T00:00:00") + minutes * np.timedelta64(60, "s")
    pd.DataFrame({"date": dates} | points).to_csv(folder / f"logger{times}.csv", index=False)
    data = {"file": f"logger{times}.csv", "time": "date", "points": list(points)}
    return write_config(folder / f"logger{times}.yaml", data, "hour", 24, dates[-1])


def tile(folder: Path, times: int, real: Path | None = None) -> Path:
    """An EGMS file, repeated under new names; without one, a simulated tile of the same size."""
    if real:
        table = pd.read_csv(open_table(real))
    else:
        random, dates = np.random.default_rng(99), pd.date_range(end="2024-12-25", periods=210, freq="12D")
        moved = random.normal(0, 0.1, (11_590, 1)) * np.arange(210) + random.normal(0, 2.5, (11_590, 210))
        places = dict(zip(("easting", "northing"), random.uniform(0, 5_000, (2, 11_590)).round()))
        table = pd.DataFrame(
            {"pid": [f"p{n}" for n in range(11_590)]} | places | dict(zip(dates.strftime("%Y%m%d"), moved.round(1).T))
        )
    copies = [table.assign(pid=table.pid + f"x{copy}" * bool(copy)) for copy in range(times)]
    pd.concat(copies).to_csv(folder / f"tile{times}.csv", index=False)
    return write_config(
        folder / f"tile{times}.yaml", {"file": f"tile{times}.csv", "points": "all"}, "12 days", 6, "2024-12-25"
    )


def open_table(path: Path) -> object:
    from zipfile import ZipFile

    if path.suffix != ".zip":
        return path
    archive = ZipFile(path)
    return archive.open(next(name for name in archive.namelist() if name.endswith(".csv")))
