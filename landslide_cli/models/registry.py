"""Models by name."""

from collections.abc import Callable

from landslide_cli.config import Config
from landslide_cli.errors import InputError, suggestion
from landslide_cli.models.auto import Auto, Network
from landslide_cli.models.baselines import Drift, Persistence, Seasonal
from landslide_cli.models.contract import Model
from landslide_cli.models.filter import Filter
from landslide_cli.models.response import Response

BASELINES = ("persistence", "drift", "seasonal")
MODELS: dict[str, Callable[[Config], Model]] = {
    "auto": lambda _: Auto(),
    "persistence": lambda _: Persistence(),
    "drift": lambda _: Drift(),
    "seasonal": lambda _: Seasonal(),
    "filter": lambda _: Filter(),
    "response": lambda _: Response(),
    "network": lambda _: Network(),
}


def make_model(name: str, config: Config) -> Model:
    if name not in MODELS:
        raise InputError(f"--model: there is no model {name!r}. {suggestion(name, MODELS)}")
    return MODELS[name](config)
