"""The quantile network that was trained on simulated slopes, run with NumPy."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np

from landslide_cli.methods.series import Array
from landslide_cli.models.auto.features import Features

TRAINED_HORIZON = 48
LEVELS = np.array([0.025, 0.1, 0.25, 0.5, 0.75, 0.9, 0.975])
MIDDLE = len(LEVELS) // 2
BLOCKS, CHOICES = 3, 6
# The entry of the weights' file that says how they were made, as JSON.
PROVENANCE = "provenance"


class Answer(NamedTuple):
    """By (row, horizon), in units of `History.position`. Arrays here, and tensors in the trainer."""

    median: Any
    below: Any  # (row, horizon, level): how far each lower quantile is from the median, the nearest first
    above: Any
    following: Any  # about what share of the movement that the law puts down to the drivers is in the median


@cache
def packaged_weights() -> dict[str, Array]:
    with (files(__package__) / "weights.npz").open("rb") as source, np.load(source) as stored:
        # Double precision keeps a forecast the same, to far below 0.01 mm, whatever it is batched with.
        return {name: stored[name].astype(float) for name in stored.files if name != PROVENANCE}


def forward(weights: Mapping[str, Any], features: Features, math: Any = np) -> Answer:
    """The trainer runs this with torch as `math`.

    The median is the law's forecast, as far as the evidence for it goes, and for the rest the network's own. The
    given future drivers reach it only through the law and through rising functions with non-negative weights. So
    more rain cannot lower it, and nor can more drawdown or groundwater unless the record shows reversible movement.
    """

    def layer(name: str, values: Any) -> Any:
        return values @ weights[name] + weights[f"{name}_bias"]

    def positive(values: Any) -> Any:
        return (values + math.sqrt(values * values + 1)) / 2

    def share(values: Any) -> Any:
        return (1 + math.tanh(values)) / 2

    state = layer("record", features.record)
    for block in range(BLOCKS):
        state = state + layer(f"out{block}", layer(f"in{block}", state).clip(min=0))
    hidden = (layer("summary", state.clip(min=0))[:, None] + layer("ahead", features.ahead)).clip(min=0)
    hidden = hidden + layer("head", hidden).clip(min=0)

    choices = layer("choices", hidden)
    trust, leaning, following, shift, size, knee = (choices[..., index] for index in range(CHOICES))
    trust, leaning, following = share(2 * trust - 1), share(leaning - 0.5), 2 * share(following - 1)
    pushed = math.tanh(features.forcing @ (positive(weights["forcing"]) / 2) + layer("threshold", hidden))
    push = (pushed * positive(layer("sensitivity", hidden) - 1)) @ (positive(weights["push"]) / 8)
    # Forecasts are mixed by their logarithms above the knee, so that one far too large does little harm.
    knee = features.scale * math.exp(4 * math.tanh((knee + 1) / 4))
    own = (layer("mix", hidden) / 4 * math.arcsinh(features.candidates / knee[..., None])).sum(-1)
    own = own + following * math.arcsinh(features.driven / knee)
    own = own + (shift + push) * math.exp(2 * math.tanh(size / 2)) * features.scale / knee
    own = knee * math.sinh((leaning * math.arcsinh(features.law / knee) + (1 - leaning) * own).clip(-12, 12))
    median = trust * features.law + (1 - trust) * own

    shape = layer("shape", (layer("band", hidden) + features.given @ weights["given"]).clip(min=0))
    as_law = share(shape[..., :1])
    width = as_law * math.log(features.law_spread[..., None]) + (1 - as_law) * math.log(features.scale[..., None])
    width = math.exp(width + 3 * math.tanh(shape[..., 1:2] / 3))
    sides = (shape[..., 2 : 2 + MIDDLE], shape[..., 2 + MIDDLE :])
    below, above = (width * math.sinh(math.cumsum(positive(side - 0.3), -1).clip(max=9)) for side in sides)
    return Answer(median, below, above, trust + (1 - trust) * (leaning + (1 - leaning) * following))
