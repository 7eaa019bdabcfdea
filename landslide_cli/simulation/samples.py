"""Simulated sites as the tables and configs that a user would have."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from landslide_cli.simulation.instruments import Instrument, measure
from landslide_cli.simulation.processes import standard
from landslide_cli.simulation.site import simulate_site
from landslide_cli.simulation.slope import Slope
from landslide_cli.simulation.weather import Climate
from landslide_cli.steps import YEAR_DAYS, Step

COLUMNS = {"rain": "rainfall_mm", "reservoir": "reservoir_m", "groundwater": "head_m"}


@dataclass(frozen=True)
class Sample:
    name: str
    step: str
    start: str
    count: int
    horizon: int
    points: dict[str, float]  # each point's mean movement, in mm a year
    drivers: tuple[str, ...]
    climate: Climate
    slope: Slope
    instrument: Instrument

    def table(self, seed: int = 0) -> pd.DataFrame:
        """A monthly row is labelled by its month, and holds that month's drivers and the survey at its end."""
        random, step, start = np.random.default_rng(seed), Step.parse(self.step), pd.Timestamp(self.start)
        phase = (start.day_of_year - 1) / YEAR_DAYS
        movement = simulate_site(random, self.climate, self.slope, step.days, self.count, len(self.points), start=phase)
        true = movement.displacement * np.array(list(self.points.values()))[:, None] * step.days / YEAR_DAYS
        readings, _ = measure(random, self.instrument, true, standard(movement.drivers["temperature"]))
        spacing = pd.DateOffset(months=step.months) if step.months else pd.Timedelta(days=step.days)
        columns = {COLUMNS[kind]: movement.drivers[kind] for kind in self.drivers} | dict(zip(self.points, readings))
        return pd.DataFrame({"date": pd.date_range(start, periods=self.count, freq=spacing)} | columns).round(
            dict.fromkeys(columns, 1)
        )

    def config(self, file: str, seed: int = 0) -> str:
        last = self.table(seed).date.iloc[-1]
        drivers = "".join(f"\n    {COLUMNS[kind]}: {kind}" for kind in self.drivers)
        return f"""\
# Simulated data (seed {seed}): no real slope is behind it.
name: {self.name}
data:
  file: {file}
  time: date
  points: [{", ".join(self.points)}]
  drivers:{drivers}
step: {self.step}
horizon: {self.horizon}
as_of: {last + pd.Timedelta(days=1):%Y-%m-%d}  # remove for live data: "now" is then the clock
"""


SAMPLES = {
    "reservoir": Sample(
        "Simulated reservoir slope", "month", "2017-06-01", 84, 6,
        {"GPS-1": 260, "GPS-2": 180, "GPS-3": 120, "GPS-4": 2}, ("rain", "reservoir"),
        Climate(), Slope(), Instrument(noise=6),
    ),
    "rain": Sample(
        "Simulated rain-driven slope", "day", "2021-03-01", 1_100, 14, {"GNSS-1": 210, "GNSS-2": 120}, ("rain",),
        Climate(wettest=0.05, seasonality=0.8, spells=0.8),
        Slope(shares=(0.45, 0.45, 0, 0, 0, 0.1), quick_days=4, resting=0.6, creep=0.25, inertia_days=2),
        Instrument(noise=1.5, tail=8, coloured=0.6, gaps=0.02, outages=0.001),
    ),
}  # fmt: skip
