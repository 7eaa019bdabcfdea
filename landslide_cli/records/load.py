"""From the `data` section to a checked `Record`."""

from pathlib import Path

import pandas as pd

from landslide_cli.config.data import Data
from landslide_cli.records.record import Driver, Readings, Record
from landslide_cli.steps import Step


def load_record(data: Data, step: Step) -> Record:
    table = pd.read_csv(data.file, index_col=data.time, parse_dates=True)
    times = table.index.to_numpy()
    drivers = tuple(
        Driver(name, kind, Readings.from_table(times, table[[name]].to_numpy(float).T))
        for name, kind in data.drivers.items()
    )
    return Record(
        tuple(data.points),
        Readings.from_table(times, table[data.points].to_numpy(float).T),
        drivers,
        files=(data.file,),
    )


def load_planned(path: Path, data: Data, record: Record) -> tuple[Driver, ...]:
    """The site's drivers that a scenario file holds, read as the site's own columns are."""
    table = pd.read_csv(path, index_col=0, parse_dates=True)
    return tuple(
        Driver(
            driver.name,
            driver.kind,
            Readings.from_table(table.index.to_numpy(), table[[driver.name]].to_numpy(float).T),
        )
        for driver in record.drivers
        if driver.name in table
    )
