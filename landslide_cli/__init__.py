"""Forecasts and early warning for landslide displacement.

`predict`, `backtest`, `warn`, `check`, `run`, `tables` and `compare` are the Python API. They are loaded on first
use, so that the command line starts at once.
"""

from importlib import import_module

from landslide_cli.errors import InputError

__version__ = "0.1.0"
__all__ = ["InputError", "backtest", "check", "compare", "predict", "run", "tables", "warn"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from landslide_cli.workflows.api import backtest, check, compare, predict, run, tables, warn


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("landslide_cli.workflows.api"), name)
