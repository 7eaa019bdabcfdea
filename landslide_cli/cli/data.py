"""The commands that look at data files."""

from pathlib import Path

import click

from landslide_cli.cli.shared import Invocation, clear_errors, site_command


@click.command()
@site_command
def check(call: Invocation) -> None:
    """List what is odd in the data, and what was done about it.

    Findings are not errors: the command exits 0. It also runs on a file of drivers alone.

    \b
    Example:
      landslide check site.yaml --out results
    """
    from landslide_cli.workflows.check import check

    call.perform(check)


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="KEY=VALUE",
    help="Say how the file is written, such as sheet=2019 or date_order=day-first.",
)
def init(file: Path, settings: tuple[str, ...]) -> None:
    """Print a commented config for a data file, with each guess marked.

    \b
    Example:
      landslide init survey.xlsx > site.yaml
    """
    from landslide_cli.workflows.init import init

    with clear_errors():
        # As bytes, so that a redirected config is UTF-8 whatever the console's encoding.
        click.echo(init(file, settings).encode(), nl=False)
