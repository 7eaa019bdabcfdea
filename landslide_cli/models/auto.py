"""`network`, the learned prior, and `auto`, which is that with its bands recalibrated on the site's own errors."""

from dataclasses import replace

import numpy as np

from landslide_cli.methods.series import Array
from landslide_cli.models.contract import MEDIAN, QUANTILES, Forecast, Model
from landslide_cli.models.features import describe
from landslide_cli.models.history import History
from landslide_cli.models.network import LEVELS, TRAINED_HORIZON, forward, packaged_weights

REPORTED = np.searchsorted(LEVELS, list(QUANTILES.values()))


class Network(Model):
    name = "network"
    minimum_readings = 6
    uses_drivers = True

    def forecast(self, history: History) -> Forecast:
        within = (
            history
            if history.horizon <= TRAINED_HORIZON
            else replace(history, future=history.future[..., :TRAINED_HORIZON])
        )
        quantiles = np.sort(forward(packaged_weights(), describe(within)), axis=-1)[..., REPORTED]
        return Forecast(within.restore(continued(quantiles, history.horizon)))


class Auto(Network):
    name = "auto"
    recalibrated = True


def continued(quantiles: Array, horizon: int) -> Array:
    """Past the trained horizon, the median keeps its mean velocity and the bands grow in proportion to time."""
    trained = quantiles.shape[1]
    if horizon == trained:
        return quantiles
    beyond = np.arange(1, horizon - trained + 1)[:, None]
    median = quantiles[:, -1:, MEDIAN, None]
    velocity = (median - quantiles[:, :1, MEDIAN, None]) / (trained - 1)
    return np.concatenate(
        [quantiles, median + velocity * beyond + (quantiles[:, -1:] - median) * (1 + beyond / trained)], axis=1
    )
