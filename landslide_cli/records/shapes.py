"""The three shapes of a table (a column for each point, a row for each reading, a row for each point) as series."""

import re
from collections.abc import Collection, Sequence
from datetime import tzinfo

import numpy as np
import pandas as pd

from landslide_cli.config.data import Format
from landslide_cli.errors import InputError
from landslide_cli.methods.series import Array
from landslide_cli.records import packing
from landslide_cli.records.findings import MISSING, Log
from landslide_cli.records.headers import Names, role_of, words
from landslide_cli.records.layout import CLOCK, COMMENT, DATE, DATE_PREFIX, WORD, Layout, kind_of
from landslide_cli.records.numbered_times import TimeDoubt
from landslide_cli.records.numbers import Doubt, Numbers, read_numbers
from landslide_cli.records.record import Readings
from landslide_cli.records.table import YEAR, Table
from landslide_cli.records.times import NOT_A_TIME, join_columns, read_times, stray_times

CALENDAR = (
    "year|yr|yyyy|年|年份|année|annee|jahr|anno|año",
    "month|mon|mm|月|月份|mois|monat|mese|mes",
    "day|dd|日|jour|tag",
    "hour|hh|时",
    "minute|min|分",
)


def sampled(layout: Layout, column: int) -> list[str]:
    return [row[column] for row in layout.sample if column < len(row) and row[column]]


def time_columns(table: Table, given: Format) -> list[int]:
    """Those named, or else the likeliest; with a clock time that stands beside a date, and a year that names a sheet."""
    layout, spelled = table.layout, [words(name) for name in table.layout.names[:50]]
    if given.time and (layout.named or all(table.names.matches(name) for name in given.time)):
        columns = [table.names.find(name, "data.time") for name in given.time]
    else:
        parts = [next((n for n, name in enumerate(spelled) if re.fullmatch(part, name)), -1) for part in CALENDAR]
        columns = parts[: [*parts, -1].index(-1)]
        if len(columns) < 2 or DATE in map(kind_of, sampled(layout, layout.key)[:3]):
            timed = [n for n, name in enumerate(spelled) if role_of(name) == "time" or n == parts[1]]
            columns = [layout.key] if DATE in map(kind_of, sampled(layout, layout.key)[:3]) or not timed else timed[:1]
    if len(columns) == 1 and (cells := sampled(layout, columns[0])):
        beside = sampled(layout, columns[0] + 1)
        if beside and ":" not in cells[0] and all(map(CLOCK.fullmatch, beside[:20])) and ":" in beside[0]:
            return [columns[0], columns[0] + 1]
        if (
            table.sheets
            and YEAR.search(table.sheets[0][0])
            and not given.elapsed
            and all(re.fullmatch(r"\d\d?月?份?", each) for each in cells[:3])
        ):
            return [len(layout.names) - 1, columns[0]]
    return columns


def name_column(layout: Layout) -> int | None:
    """The column that seems to say which point a row is about."""
    others = [
        n for n in range(min(len(layout.names), 50)) if n not in layout.dated and (layout.dated or n != layout.key)
    ]
    titled = [n for n in others if role_of(layout.names[n]) == "name"]
    wordy = [n for n in others if (cells := sampled(layout, n)) and all(kind_of(cell) == WORD for cell in cells[:20])]
    if layout.dated:
        return next(iter(titled + wordy), None)
    times = sampled(layout, layout.key)
    repeating = [n for n in titled + wordy if 2 * len(set(sampled(layout, n))) <= len(sampled(layout, n))]
    return next((n for n in repeating if n in titled or len(set(times)) < 0.7 * len(times)), None)


class Shape:
    """A table whose times are read. `series` are the names that points and drivers are chosen from."""

    def __init__(
        self, table: Table, given: Format, log: Log, point_column: int | None, amounts: Collection[int] = ()
    ) -> None:
        self.table, self.given, self.log, self.point_column = table, given, log, point_column
        self.dated = table.layout.dated
        self.time_columns = [] if self.dated else time_columns(table, given)
        table.read([*self.time_columns, *([] if point_column is None else [point_column])], amounts)
        self.long = point_column is not None and not self.dated
        self.series, self.codes = table.names, np.zeros(0, int)
        if point_column is not None:
            codes, distinct = pd.factorize(table.columns[point_column].to_numpy(object))
            tidied, names = pd.factorize(np.array([" ".join(name.split()) or None for name in distinct], object))
            self.codes = np.append(tidied, -1)[codes]
            self.series = Names(names.tolist(), str(table.path), "point")
        elif self.dated:
            self.codes = np.arange(len(table.columns[0]))
            self.series = Names([str(row + 1) for row in self.codes], str(table.path), "point")
        self.stamps, self.zone = self.read_stamps()
        self.put_in_order()

    def read_stamps(self) -> tuple[Array, tzinfo | None]:
        table, names = self.table, self.table.layout.names
        header = ", ".join(names[n] for n in self.time_columns) or "the header"
        if self.dated:
            cells = np.array([DATE_PREFIX.sub("", names[n]) for n in self.dated], object)
        else:
            cells = join_columns([table.columns[n] for n in self.time_columns])
        try:
            stamps, zone, note = read_times(cells, self.given, header, self.codes if self.long else None)
        except TimeDoubt as doubt:
            place = "header" if self.dated else table.place(doubt.row)
            raise InputError(f"{table.path}, {place}: the time {cells[doubt.row]!r} {doubt.cause}.") from None
        self.log.note(note)
        if self.dated:
            if np.isnat(stamps).any():
                raise InputError(
                    f"{table.path}, header: {cells[np.isnat(stamps)][0]!r} is not a date. Check date_order."
                )
            return stamps, zone
        self.leave_out(stamps, cells, header)
        return stamps, zone

    def leave_out(self, stamps: Array, cells: Array, header: str) -> None:
        """Report the rows that hold numbers but cannot be placed. Those without numbers are titles or remarks."""
        table = self.table
        faults = {
            "{place} has {cell!r} for a time": np.flatnonzero(np.isnat(stamps)),
            "{place} has {cell!r}, far from all other times": stray_times(stamps),
            "the cells of {place} do not line up with the header": table.shifted[~np.isnat(stamps[table.shifted])],
            "{place} names no point": np.flatnonzero((self.codes < 0) & ~np.isnat(stamps))
            if self.long
            else table.shifted[:0],
        }
        readable = len(stamps) - len(next(iter(faults.values())))
        for number, (fault, rows) in enumerate(faults.items()):
            if number != 2:
                rows = rows[self.hold_numbers(rows)] if len(rows) else rows
            said = [
                fault.format(place=table.place(row), cell=str(cells[row] if isinstance(cells[row], str) else "")[:60])
                for row in rows[:1]
            ]
            if not readable or len(rows) > max(readable // 2, 3):
                remedy = "`separator` and `header_line`" if number == 2 else "`time` and `time_format`"
                raise InputError(
                    f"{table.path}: {next(iter(said), 'no row has a time')}, like {len(rows):,} rows in all. Check {remedy}."
                )

            def detail(index: int, fault: str = fault, rows: Array = rows) -> str:
                cell = cells[rows[index]]
                return fault.format(place=table.place(rows[index]), cell=cell[:60] if isinstance(cell, str) else "")

            times = stamps[rows] if number > 1 else np.full(len(rows), NOT_A_TIME)
            self.log.add("unreadable row", detail, "left out", [header], 0, times)
        for rows in faults.values():
            stamps[rows] = NOT_A_TIME

    def hold_numbers(self, rows: Array) -> Array:
        holding = np.zeros(len(rows), bool)
        for n, column in list(self.table.columns.items())[:200]:
            if n not in self.time_columns and n != self.point_column:
                holding |= ~np.isnan(read_numbers(column.iloc[rows], self.table.layout.decimal or ".").values)
        return holding & ~np.array([str(cell).startswith(COMMENT) for cell in self.table.columns[0].iloc[rows]], bool)

    def put_in_order(self) -> None:
        """`order` lists the usable rows by time, as they were written where times tie; `slots` are their places in `times`."""
        self.order = np.flatnonzero(~np.isnat(self.stamps))
        steps = np.diff(ticks := self.stamps[self.order].view(np.int64))
        if (steps < 0).any():
            direction = -1 if (steps < 0).sum() > (steps > 0).sum() else 1
            self.order = self.order[::direction][np.argsort(ticks[::direction], kind="stable")]
            steps = np.diff(self.stamps[self.order].view(np.int64))
        fresh = np.append(True, steps > 0)
        self.times, self.slots = self.stamps[self.order[fresh]], np.cumsum(fresh, dtype=np.int32) - 1

    def numbers(self, column: int, unit: str) -> Numbers:
        table = self.table
        try:
            found = read_numbers(table.columns[column], table.layout.decimal, unit, self.given.missing or ())
        except Doubt as doubt:
            row = int(np.argmax([str(doubt) in str(cell) for cell in table.columns[column]]))
            raise InputError(
                f"{table.path}, {table.place(row)}: {str(doubt)!r} may have a decimal comma or a thousands comma. Set decimal to comma or point."
            ) from None
        return found

    def report(self, column: int, rows: Array, labels: Sequence[str], series: Array | int) -> None:
        times = np.full(len(rows), self.stamps[self.dated.index(column)]) if self.dated else self.stamps[rows]
        usable = ~np.isnat(times) & (np.asarray(series) >= 0)
        rows, cells = rows[usable], self.table.columns[column]
        self.log.add(
            "unreadable cell",
            lambda index: f"{self.table.place(rows[index])} holds {str(cells.iloc[rows[index]])[:60]!r}",
            MISSING,
            labels,
            np.broadcast_to(series, usable.shape)[usable],
            times[usable],
        )

    def column(self, column: int, label: str, unit: str) -> Numbers:
        found = self.numbers(column, unit)
        if len(found.unreadable):
            self.report(column, found.unreadable, [label], 0)
        return found

    def read(self, chosen: Sequence[int], labels: Sequence[str], unit: str, value: int = -1) -> Readings:
        """The `chosen` of `series`. With a row for each reading, their numbers are in the column `value`."""
        if not self.long and not self.dated:
            return self.from_columns(
                [self.column(column, label, unit).values for column, label in zip(chosen, labels)], labels
            )
        if len(set(chosen)) < len(chosen):
            raise InputError(f"{self.table.path}: data.points names one point twice. Keep one.")
        place = np.full(len(self.series.names) + 1, -1)
        place[list(chosen)] = np.arange(len(chosen))
        series = place[self.codes]
        if self.long:
            found = self.numbers(value, unit)
            self.report(value, found.unreadable, labels, series[found.unreadable])
            return self.from_rows(series[self.order], self.slots, found.values[self.order], labels)
        series[self.table.shifted] = -1
        self.log.add(
            "unreadable row",
            lambda index: f"the cells of {self.table.place(self.table.shifted[index])} do not line up with the header",
            "left out",
            ["the header"],
            0,
            np.full(len(self.table.shifted), NOT_A_TIME),
        )
        rows = np.flatnonzero(series >= 0)
        if len(np.unique(series[rows])) < len(rows):
            again = rows[pd.Index(series[rows]).duplicated()][0]
            raise InputError(
                f"{self.table.path}, {self.table.place(again)}: the point {labels[series[again]]!r} has a row already. Rename one, or check point_column."
            )
        table = np.full((len(chosen), len(self.dated)), np.nan)
        # A few columns at a time, or each cell would land on a different line of the cache.
        for first in range(0, len(self.dated), 16):
            group = [self.numbers(column, unit) for column in self.dated[first : first + 16]]
            table[series[rows], first : first + 16] = np.array([found.values[rows] for found in group]).T
            for column, found in zip(self.dated[first:], group):
                if len(found.unreadable):
                    self.report(column, found.unreadable, labels, series[found.unreadable])
        return self.from_columns(table, labels)

    def from_columns(self, columns: Sequence[Array] | Array, labels: Sequence[str]) -> Readings:
        """From a value in every row (or under every date) for each series."""
        table = np.asarray(columns)
        if len(self.order) < table.shape[1] or (np.diff(self.order) < 0).any():
            table = table.take(self.order, axis=1)
        if len(self.times) == len(self.order):
            return packing.from_table(self.times, table)
        return self.from_rows(
            np.repeat(np.arange(len(table)), len(self.order)), np.tile(self.slots, len(table)), table.ravel(), labels
        )

    def from_rows(
        self, series: Array, slots: Array, values: Array, labels: Sequence[str], quiet: bool = False
    ) -> Readings:
        """From readings in order of time. Of two at one time the first stands, as it did before the second was written."""
        used = np.flatnonzero((series >= 0) & ~np.isnan(values))
        if (np.diff(series[used]) < 0).any():
            used = used[np.argsort(series[used].astype(np.min_scalar_type(len(labels))), kind="stable")]
        series, slots, values = series[used], slots[used], values[used]
        fresh = (np.diff(series, prepend=-1) != 0) | (np.diff(slots, prepend=-1) != 0)
        if not fresh.all():
            again = np.flatnonzero(~fresh & (np.diff(values, prepend=np.nan) != 0 if quiet else True))
            self.log.add(
                "repeated time",
                lambda index: f"{values[again[index]]:.10g} follows {values[again[index] - 1]:.10g} in the file",
                "the first is used",
                labels,
                series[again],
                self.times[slots[again]],
            )
            series, slots, values = series[fresh], slots[fresh], values[fresh]
        return packing.from_flat(self.times, len(labels), series, slots, values)
