"""Writes the two simulated stand-ins in sample_data/: `python -m paper.standins`.

They follow what the papers say of their sites, and nothing in them is tuned to a printed error. The files are
kept in the repository, so that the tables do not move when the simulator does.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from landslide_cli.simulation.instruments import Instrument
from landslide_cli.simulation.samples import SAMPLES
from landslide_cli.simulation.slope import Slope
from landslide_cli.simulation.weather import Climate

FOLDER = Path(__file__).resolve().parent.parent / "sample_data"


def gwo_elm_site() -> pd.DataFrame:
    """2007 to 2013. Four points step each summer and five creep; the reservoir first reaches 175 m late in 2008."""
    stepping = replace(
        SAMPLES["reservoir"],
        start="2007-01-01",
        count=84,
        points={"GPS-6": 130, "GPS-3": 115, "GPS-2": 95, "GPS-5": 80},
        climate=Climate(first_full_year=1),
        slope=Slope(gain_trend=0.1),
        instrument=Instrument(noise=3),
    )
    creeping = replace(
        stepping,
        points={"GPS-1": 22, "GPS-4": 17, "GPS-7": 13, "GPS-8": 9, "GPS-9": 6},
        slope=Slope(resting=0, exponent=0.3, creep=0.8),
    )
    # One seed gives both blocks the same weather.
    table = stepping.table().join(creeping.table()[list(creeping.points)])
    return table[["date", "rainfall_mm", "reservoir_m", *sorted([*stepping.points, *creeping.points])]]


def svr_site() -> pd.DataFrame:
    """93 months from April 1998, after a zero reading: creep that follows rain, fastest as the lake first fills."""
    table = replace(
        SAMPLES["reservoir"],
        start="1998-04-01",
        count=93,
        points={"Footrill-5": 30},
        climate=Climate(wettest=0.56, seasonality=1.5, regulated=False),
        slope=Slope(shares=(0.5, 0.4, 0.05, 0, 0, 0.05), resting=0, exponent=0.6, creep=0.3, gain_drift=0.1),
        instrument=Instrument(noise=0.1),
    ).table()
    months = np.arange(len(table))
    table["reservoir_m"] = (table.reservoir_m + 1_025 - 110 * np.exp(-months / 2)).round(1)
    rate = np.diff(table["Footrill-5"], prepend=0) * (1 + 2.5 * np.exp(-months / 10))
    table["Footrill-5"] = rate.cumsum().round(1)
    zero = pd.DataFrame({"date": [pd.Timestamp("1998-03-01")], "Footrill-5": 0.0})
    return pd.concat([zero, table])[table.columns]


if __name__ == "__main__":
    gwo_elm_site().to_csv(FOLDER / "paper-gwo-elm.csv", index=False)
    svr_site().to_csv(FOLDER / "paper-svr.csv", index=False)
