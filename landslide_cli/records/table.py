"""A text file or a workbook as one table of named columns, each row knowing where it came from."""

import csv
import io
import re
import warnings
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from landslide_cli.config.data import Format, standard_unit
from landslide_cli.errors import InputError
from landslide_cli.methods.series import Array
from landslide_cli.records.headers import Names, words
from landslide_cli.records.layout import SEPARATORS, VALUE, Layout, find_layout, find_separator, kind_of, split_lines
from landslide_cli.records.numbers import MISSING, read_numbers
from landslide_cli.records.source import as_utf8, is_workbook, read_content, read_sheets

HEAD_LINES, HEAD_BYTES = 260, 2**20
MOST_COLUMNS = 200_000
MARKS = {"point": ".", "comma": ","}
YEAR = re.compile(r"(?<!\d)(19|20)\d\d(?!\d)")


@dataclass
class Table:
    """A text file's cells are parsed by `read`, once it is known which columns must stay text."""

    path: Path
    layout: Layout
    body: bytes = b""
    separator: str = ","
    first_line: int = 1
    preamble: str = ""
    columns: dict[int, pd.Series] = field(default_factory=dict)
    sheets: list[tuple[str, int, int]] = field(default_factory=list)  # name, first row here, that row's number there
    shifted: Array = field(default_factory=lambda: np.zeros(0, int))  # rows whose cells do not line up with the header

    @cached_property
    def names(self) -> Names:
        return Names(self.layout.names, str(self.path))

    def place(self, row: int) -> str:
        for name, first, number in reversed(self.sheets):
            if row >= first:
                return f"sheet {name}, row {row - first + number}"
        return f"line {row + self.first_line}"

    def read(self, text: Collection[int], keep_words: Collection[int] = ()) -> None:
        """In the columns of `keep_words`, only an empty cell is read as missing."""
        if self.sheets:
            self.columns |= {n: self.columns[n].map(cell_text).replace("", None).astype(object) for n in text}
            return
        width, spaced = len(self.layout.names), self.separator == " "
        # Where spaces separate, a blank cell shifts the rest, and shows only as a last cell that is absent.
        counted = spaced and all(kind_of(row[-1]) >= VALUE or len(row) == width for row in self.layout.sample[:1])
        literal = {*text, *keep_words, *([width - 1] if counted else [])}
        absent = [spelling for word in MISSING for spelling in {word, word.upper(), word.title()}] + ["NaN"]
        try:
            with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
                frame = pd.read_csv(
                    io.BytesIO(self.body),
                    sep=r"\s+" if spaced else self.separator,
                    usecols=range(width + 1),
                    index_col=False,
                    dtype={str(n): object for n in text},
                    decimal=self.layout.decimal if self.layout.decimal == "," != self.separator else ".",
                    na_values={str(n): [""] if n in literal else absent for n in range(width + 1)},
                    keep_default_na=False,
                    skip_blank_lines=False,
                    skipinitialspace=True,
                )
        except ValueError as error:
            found = re.search(r"string starting at row (\d+)", str(error))
            cause = f", {self.place(int(found[1]) - 1)}: a quote is never closed" if found else f": {error}"
            raise InputError(f"{self.path}{cause}. Correct the file.") from None
        self.columns = {n: frame[name] for n, name in enumerate(frame.columns)}
        shifted = ~np.isnan(read_numbers(self.columns.pop(width), ".").values)
        if counted:
            shifted |= self.columns[width - 1].isna().to_numpy()
        # A logger's file may be read while its last line is half written.
        last = self.body[max(self.body.rfind(b"\n"), self.body.rfind(b"\r")) + 1 :]
        if (
            last.strip()
            and not spaced
            and last.count(self.separator.encode()) < min(map(len, self.layout.sample[:-1]), default=0) - 1
        ):
            shifted[-1] = True
        self.shifted, self.body = np.flatnonzero(shifted), b""


def cell_text(cell: Any) -> str:
    if isinstance(cell, float):
        return "" if cell != cell else f"{cell:.15g}"
    if isinstance(cell, datetime):
        # A spreadsheet's times are fractions of a day, and come back a millisecond out.
        return str((cell + timedelta(seconds=0.5)).replace(microsecond=0))
    return "" if cell is None else " ".join(str(cell).split())


def open_table(path: Path, given: Format, wanted: Iterable[str] = ()) -> Table:
    """`wanted` are names that the header is likely to hold."""
    content, looked_for = read_content(path), {words(name) for name in wanted}
    if not content or content.isspace():
        raise InputError(f"{path}: the file is empty. Export it again.")
    if is_workbook(content):
        table = workbook_table(path, read_sheets(path, content), given, looked_for)
    else:
        table = text_table(path, as_utf8(path, content, given.encoding), given, looked_for)
    table.layout.decimal = MARKS[given.decimal] if given.decimal else table.layout.decimal
    return table


def no_readings(path: Path) -> InputError:
    return InputError(
        f"{path}: no rows of readings (a time and a number) were found. Check the file, `separator` and `header_line`."
    )


def text_table(path: Path, content: bytes, given: Format, wanted: set[str]) -> Table:
    head, size = [], 0
    for found in re.finditer(rb"[^\r\n]*(\r\n?|\n|$)", content):
        if found.start() == len(content) or len(head) == HEAD_LINES or (size > HEAD_BYTES and len(head) > 12):
            break
        head.append(found[0])
        size = found.end()
    lines = [line.decode(errors="replace").rstrip("\r\n") for line in head]
    separator = SEPARATORS[given.separator] if given.separator else find_separator(lines)
    try:
        rows, ends = split_lines(lines, separator)
    except csv.Error:
        raise no_readings(path) from None
    header = (
        None if given.header_line is None else sum(end < given.header_line for end in ends) - (not given.header_line)
    )
    if header is None and rows and rows[0][:1] == ["TOA5"]:
        header = 1
    layout = find_layout(rows, wanted, header, separator == " ")
    if layout is None:
        raise no_readings(path)
    if (width := len(layout.names)) > MOST_COLUMNS:
        raise InputError(f"{path}: over {MOST_COLUMNS:,} columns. Split the file, or give it a row for each point.")
    if separator == " " and width > max(map(len, layout.sample)):
        raise InputError(
            f"{path}: the header has more names than the rows have cells. Put quotes round names that hold spaces."
        )
    if separator == ",":
        layout.decimal = layout.decimal or "."
    skipped = ends[layout.start - 1] if layout.start else 0
    preamble = "\n".join(lines[:skipped])
    if not layout.named and (stated := re.search(r"^#\s*unit:\s*(\S+)", preamble, re.MULTILINE)):
        layout.units = [standard_unit(stated[1]) or stated[1]] * width
    # One spare column catches rows that have too many cells.
    numbered = separator.join(map(str, range(width + 1))).encode() + b"\n"
    body = b"".join([numbered, memoryview(content)[sum(map(len, head[:skipped])) :]])
    return Table(path, layout, body, separator, skipped + 1, preamble)


def workbook_table(path: Path, sheets: dict[str, list[list[Any]]], given: Format, wanted: set[str]) -> Table:
    """The chosen sheets, one below the other, with their names in a last column called `sheet`."""
    header = None if given.header_line is None else given.header_line - 1
    names, chosen = Names(list(sheets), str(path), "sheet"), []
    for name in given.sheet or ["*"]:
        chosen += (
            names.matches(name)
            or names.like("*" if name == "all" else name)
            or ([names.find(name, "sheet")] if given.sheet else [])
        )
    found = {
        name: find_layout([[cell_text(cell) for cell in row] for row in sheets[name][:HEAD_LINES]], wanted, header)
        for name in (names.names[n] for n in dict.fromkeys(chosen))
    }
    if not (layouts := {name: layout for name, layout in found.items() if layout}):
        raise no_readings(path)
    if not given.sheet and len(layouts) > 1:
        most = max(layout.hits for layout in layouts.values())
        yearly = {name: layout for name, layout in layouts.items() if YEAR.search(name) and 2 * layout.hits >= most}
        layouts = yearly if len(yearly) > 1 else {name: each for name, each in layouts.items() if each.hits == most}
        if len(layouts) > 1 >= len(yearly):
            raise InputError(
                f"{path}: the sheets {', '.join(layouts)} all hold readings. Choose with `sheet`: a name, a list or all."
            )
    merged = Layout(**vars(next(iter(layouts.values()))))
    merged.names, merged.units, merged.dated = [], [], []
    table, parts, count = Table(path, merged), [], 0
    slots: dict[tuple[str, int], int] = {}
    for name, layout in layouts.items():
        places, seen = [], dict.fromkeys(map(words, layout.names), 0)
        for column, unit in zip(layout.names, layout.units):
            seen[words(column)] += 1
            places.append(slot := slots.setdefault((words(column), seen[words(column)]), len(slots)))
            if slot == len(merged.names):
                merged.names.append(column)
                merged.units.append(unit)
            elif unit and merged.units[slot] not in ("", unit):
                raise InputError(
                    f"{path}, sheet {name}: {column!r} is in {unit}, but in {merged.units[slot]} before. Use one unit."
                )
        merged.dated = sorted({*merged.dated, *(places[n] for n in layout.dated)})
        part = pd.DataFrame(sheets[name][layout.start :], dtype=object).set_axis(places, axis=1)
        parts.append(part.assign(sheet=name))
        table.sheets.append((name, count, layout.start + 1))
        count += len(part)
    whole = pd.concat(parts, ignore_index=True)
    table.columns = {n: whole[n] for n in range(len(slots))} | {len(slots): whole["sheet"]}
    merged.names.append("sheet")
    merged.units.append("")
    return table
