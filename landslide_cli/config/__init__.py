"""The validated settings of one site."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, PositiveFloat, ValidationError

from landslide_cli.config.base import Moment, Section, Span, as_list
from landslide_cli.config.data import Data
from landslide_cli.config.document import Document
from landslide_cli.config.forecasting import Backtest, Output, Scenario
from landslide_cli.config.papers import Decomposition, Grey, Models, Train, Trend, defaults
from landslide_cli.config.warning import WarningSettings
from landslide_cli.errors import InputError


class Config(Section):
    name: str | None = None
    data: Data
    step: Span
    horizon: int = Field(ge=1, le=1_000)
    as_of: Moment | None = None
    seed: int = Field(0, ge=0)
    backtest: Backtest = Field(default_factory=lambda: Backtest.model_validate({}))
    scenarios: dict[str, Scenario] = Field(default_factory=dict)
    exceedance_mm: Annotated[list[PositiveFloat], BeforeValidator(as_list)] = Field(default_factory=list)
    decomposition: Decomposition = defaults(Decomposition)
    trend: Trend = defaults(Trend)
    grey: Grey = defaults(Grey)
    train: Train = defaults(Train)
    models: Models = Field(default_factory=lambda: Models.model_validate({}))
    warning: WarningSettings = Field(default_factory=lambda: WarningSettings.model_validate({}))
    output: Output = Field(default_factory=lambda: Output.model_validate({}))


def load_config(path: str | Path, overrides: Iterable[str] = ()) -> Config:
    """Read and validate a YAML config. Each override is `KEY=VALUE`, as for `--set`."""
    document = Document(Path(path))
    for override in overrides:
        document.override(override)
    try:
        return Config.model_validate(document.content, context={"folder": Path(path).parent})
    except ValidationError as error:
        raise InputError(explain(document, error.errors()[0])) from None


def explain(document: Document, problem: Any) -> str:
    keys = tuple(str(key) for key in problem["loc"])
    if problem["type"] == "missing":
        remedy = "Add it; `landslide init FILE` prints a full config."
        return f"{document.place(keys[:-1])}: the key {'.'.join(keys)!r} is missing. {remedy}"
    message = problem["msg"].removeprefix("Value error, ")
    if problem["type"] in ("model_type", "dict_type"):
        message = "expected keys with values"
    if problem["type"] != "value_error":
        message += f", not {problem['input']!r}."
    unknown = (
        [key for key in problem["input"] if f"unknown key {key!r}" in message]
        if isinstance(problem["input"], dict)
        else []
    )
    named = ".".join(document.existing(keys))
    return f"{document.place((*keys, *unknown))}: {named + ': ' if named else ''}{message}"
