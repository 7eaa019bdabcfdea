"""Results on stdout; progress, notes and failures on stderr."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click
import pandas as pd

from landslide_cli.outputs.result import Result
from landslide_cli.outputs.words import as_text

MOST_ROWS, MOST_LINES = 40, 20


def progress_bar(items: Iterable[Any], total: int, doing: str) -> Iterable[Any]:
    from rich.console import Console
    from rich.progress import track

    return track(items, doing, total, console=Console(stderr=True), transient=True)


def printable(text: str) -> str:
    """Names from a file must not steer the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def print_table(title: str, table: pd.DataFrame) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    more = f"and {len(table) - MOST_ROWS:,} more rows in the results folder" if len(table) > MOST_ROWS else None
    shown = Table(box=box.SIMPLE_HEAD, caption=more, caption_justify="left")
    for name in table.columns:
        shown.add_column(
            Text(printable(str(name))), justify="right" if table[name].dtype.kind in "fiu" else "left", overflow="fold"
        )
    for row in as_text(table.head(MOST_ROWS)).itertuples(index=False):
        shown.add_row(*(Text(printable(cell)) for cell in row))
    console = Console()
    if not console.is_terminal:
        console.width = 160
    console.print(Text(printable(title), style="bold"), shown)


def print_lines(kind: str, lines: Iterable[str]) -> None:
    distinct = list(dict.fromkeys(lines))
    for line in distinct[:MOST_LINES]:
        click.echo(f"{kind}: {printable(line)}", err=True)
    if len(distinct) > MOST_LINES:
        click.echo(f"{kind}: and {len(distinct) - MOST_LINES:,} more, listed in manifest.json", err=True)


def print_results(results: Sequence[Result], out: Path, quiet: bool) -> None:
    if not quiet:
        for result in results:
            for title, table in result.summaries.items():
                print_table(title, table)
        print_lines("Note", (note for result in results for note in result.notes))
        click.echo(f"Results are in {out}")
    print_lines("Failed", (str(failure) for result in results for failure in result.failures))
