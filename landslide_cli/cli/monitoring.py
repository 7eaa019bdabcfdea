"""The commands that watch a site."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from landslide_cli.cli.shared import (
    ALARM,
    BAD_INPUT,
    FAILED,
    REGRESSION,
    UNKNOWN,
    Invocation,
    clear_errors,
    site_command,
)
from landslide_cli.errors import InputError, OutputError

if TYPE_CHECKING:
    from landslide_cli.workflows.monitor import Outcome

ALARMS = ["yellow", "orange", "red"]
fail_on_option = click.option(
    "--fail-on",
    type=click.Choice(ALARMS, case_sensitive=False),
    help="Exit 4 if a point is at this level or above; else 5 if one is unknown.",
)


def watch(call: Invocation, work: Callable[..., None], fail_on: str | None = None) -> None:
    """Run, print and exit. An alarm decides the exit code whatever goes wrong after it is known."""
    from landslide_cli.cli.printing import print_lines
    from landslide_cli.workflows.monitor import Outcome

    outcome = Outcome()
    try:
        work(call.job, call.out, outcome)
        code = call.show(*outcome.results)
        code = BAD_INPUT if outcome.bad_input else code
    except (InputError, OutputError) as error:
        if outcome.warnings is None:
            raise
        print_lines("Error", [str(error)])
        code = BAD_INPUT if isinstance(error, InputError) else FAILED
    alarm = alarm_code(outcome, fail_on) if fail_on else 0
    sys.exit(BAD_INPUT if code == BAD_INPUT and alarm != ALARM else alarm or code)


def alarm_code(outcome: "Outcome", fail_on: str) -> int:
    from landslide_cli.cli.printing import print_lines

    warnings = outcome.warnings
    assert warnings is not None
    raised = warnings[warnings.level.isin(ALARMS[ALARMS.index(fail_on) :])]
    unknown = warnings[(warnings.level == "unknown") & ~warnings.retired]
    print_lines(
        "Alarm",
        (f"{row.point} is {row.level}: {row.reason}" for rows in (raised, unknown) for row in rows.itertuples()),
    )
    return ALARM if len(raised) else UNKNOWN if len(unknown) else 0


@click.command()
@site_command
@click.option("--replay", is_flag=True, help="Give the level at every past step, as it would have been given then.")
@fail_on_option
def warn(call: Invocation, replay: bool, fail_on: str | None) -> None:
    """Give each point a warning level and a reason.

    \b
    Example:
      landslide warn site.yaml --fail-on orange
    """
    from landslide_cli.workflows import monitor

    watch(call, monitor.replay if replay else monitor.warn_now, fail_on)


@click.command()
@site_command
@fail_on_option
def run(call: Invocation, fail_on: str | None) -> None:
    """Warn, check, forecast, backtest and report: the one line for cron.

    \b
    Example:
      landslide run site.yaml --out results --quiet --fail-on orange
    """
    from landslide_cli.workflows import monitor

    watch(call, monitor.run, fail_on)


@click.command()
@site_command
def report(call: Invocation) -> None:
    """Write report.html from the results folder, running what is missing or out of date.

    \b
    Example:
      landslide report site.yaml --out results
    """
    from landslide_cli.workflows import monitor

    watch(call, monitor.report)


@click.command()
@click.argument("old", type=click.Path(path_type=Path), metavar="OLD_DIR")
@click.argument("new", type=click.Path(path_type=Path), metavar="NEW_DIR")
@click.option(
    "--tolerance",
    type=click.FloatRange(min=0),
    default=0.05,
    show_default=True,
    help="The share by which an error may grow.",
)
@click.option("--quiet", is_flag=True, help="Print only regressions.")
def compare(old: Path, new: Path, tolerance: float, quiet: bool) -> None:
    """Show how the metrics moved. Exits 3 if an error grew, or a point or model was lost.

    \b
    Example:
      landslide compare baseline results --tolerance 0.02
    """
    from landslide_cli.cli.printing import print_table
    from landslide_cli.workflows.compare import compare

    with clear_errors():
        table = compare(old, new, tolerance)
    regressions = table[table.verdict.isin(["worse", "lost"])]
    if len(regressions) or not quiet:
        print_table(f"{len(regressions)} of {len(table)} metrics regressed", regressions if quiet else table)
    sys.exit(REGRESSION if len(regressions) else 0)
