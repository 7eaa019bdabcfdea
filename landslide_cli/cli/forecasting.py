"""The forecasting commands."""

import click

from landslide_cli.cli.shared import Invocation, drivers_option, site_command

MODELS = "auto, persistence, drift, seasonal, elm, gwo-elm, svr, filter, response or network"


@click.command()
@site_command
@click.option("--model", default="auto", show_default=True, metavar="NAME", help=f"{MODELS}; or a saved model.json.")
def predict(call: Invocation, model: str) -> None:
    """Forecast each point, with 80% and 95% bands.

    \b
    Example:
      landslide predict site.yaml --out results --set horizon=12
    """
    from landslide_cli.workflows.predict import predict

    call.perform(predict, model)


@click.command()
@site_command
@click.option(
    "--model",
    "models",
    multiple=True,
    metavar="NAME",
    help=f"{MODELS}. Repeat for more.  [default: auto and the baselines]",
)
@drivers_option
def backtest(call: Invocation, models: tuple[str, ...], drivers: str) -> None:
    """Forecast from past origins and score the errors.

    \b
    Example:
      landslide backtest site.yaml --model auto --model svr --set backtest.start=2011-01-01
    """
    from landslide_cli.workflows.backtest import backtest

    call.perform(backtest, models, drivers)
