"""Tables as files: tidy UTF-8 CSV with ISO times, or Parquet."""

import re
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd

from landslide_cli.errors import InputError
from landslide_cli.methods.series import Array

ROWS_AT_ONCE = 100_000
# A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
FORMULA = re.compile(r"'*[=+\-@\t\r]")
TEXT_COLUMNS = ("point", "model", "scenario", "column", "driver", "reason", "finding", "action", "note")


def iso(times: Array) -> Array:
    """ISO text, as short as it can be for all of the times: dates, seconds or microseconds.

    >>> iso(np.array(["2020-01-31", "NaT"], "datetime64[us]")).tolist()
    ['2020-01-31', '']
    """
    known = times[~np.isnat(times)]
    unit = next(unit for unit in ("D", "s", "us", "ns") if (known.astype(f"datetime64[{unit}]") == known).all())
    return np.where(np.isnat(times), "", times.astype(f"datetime64[{unit}]").astype(str))


def quoted(value: object) -> str:
    text = str(value)
    if isinstance(value, str) and FORMULA.match(text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",\r\n]', text) else text


def cells(column: pd.Series) -> tuple[str, Array]:
    """A format for the column's cells, and the values for it. Each distinct time or name is spelled only once."""
    if column.dtype.kind == "f":
        values = column.to_numpy(float, na_value=np.nan)
        if not str(column.name).endswith(("_mm", "80", "95")):
            return "%.10g", values
        # Fixed decimals are several times quicker to write, and a ten-thousandth of a mm is below any instrument.
        return "%.4f", values
    codes, distinct = pd.factorize(column)
    words = iso(distinct.to_numpy()).tolist() if column.dtype.kind == "M" else [quoted(value) for value in distinct]
    return "%s", np.array([*words, ""], dtype=object)[codes]


def write_csv(table: pd.DataFrame, target: BinaryIO) -> None:
    """Several times quicker than `to_csv`, which would be the slowest part of a large backtest."""
    target.write((",".join(quoted(name) for name in table.columns) + "\n").encode())
    columns = [cells(table[name]) for name in table.columns]
    for start in range(0, len(table), ROWS_AT_ONCE):
        formats, parts = [], []
        for style, values in columns:
            part = values[start : start + ROWS_AT_ONCE]
            if style != "%s" and np.isnan(part).any():
                formats.append("%s")
                parts.append([style % value if value == value else "" for value in part.tolist()])
            else:
                formats.append(style)
                parts.append(part.tolist())
        target.write("".join(map((",".join(formats) + "\n").__mod__, zip(*parts))).encode())


def write_parquet(table: pd.DataFrame, target: BinaryIO) -> None:
    try:
        table.to_parquet(target, index=False)
    except ImportError:
        raise InputError("output.tables: Parquet needs pyarrow. Install the project's `dask` extra.") from None


def read_table(path: Path) -> pd.DataFrame:
    """A table that this tool wrote, with its names and times as they were."""
    if path.suffix == ".parquet":
        table = pd.read_parquet(path)
        return table.astype({name: str for name in table.select_dtypes("category")})
    table = pd.read_csv(path, dtype=dict.fromkeys(TEXT_COLUMNS, str), keep_default_na=False, na_values=[""])
    for name in table.columns:
        if name in TEXT_COLUMNS:
            table[name] = table[name].fillna("").str.replace(f"^'({FORMULA.pattern})", r"\1", regex=True)
        elif name in ("origin", "issued", "known", "failure_earliest", "failure_latest") or name.endswith("time"):
            table[name] = pd.to_datetime(table[name], format="ISO8601")
    return table
