"""`response`: velocity from rain memory, thresholds and drawdown, in terms that an engineer can read."""

import numpy as np

from landslide_cli.methods.series import Array, ratio
from landslide_cli.models.bands import bands_around, past_errors
from landslide_cli.models.contract import Forecast, Model
from landslide_cli.models.drivers import forcings
from landslide_cli.models.filter import Filter
from landslide_cli.models.history import History
from landslide_cli.models.response_fit import fit_response


class Response(Model):
    name = "response"
    minimum_readings = 12
    recalibrated = True
    uses_drivers = True

    def forecast(self, history: History) -> Forecast:
        fitted, _, given = fit_response(history, forcings(history)).velocities()
        median = response_path(history, fitted, given)
        # The fit's own misfit knew the drivers, and would flatter it: start from errors that were true forecasts.
        errors = past_errors(history, Filter().paths(history))
        return Forecast(history.restore(bands_around(median, errors, skewed=False)))


def response_path(history: History, fitted: Array, ahead: Array) -> Array:
    """Position from fitted velocities. Gains drift, so they are scaled by how much of late they have explained."""
    memory = float(np.clip(20 / history.step.days, 4, 20))
    weight = np.exp(-np.arange(fitted.shape[1])[::-1] / memory) * history.measured
    moved, explained = (history.change * weight).sum(axis=1), (fitted * weight).sum(axis=1)
    gain = np.clip(ratio(np.maximum(moved, 0) + 0.1, explained + 0.1), 0, 3)
    level = (history.filtered.level[..., -1] * history.filtered.weight).sum(axis=1)
    return level[:, None] + np.cumsum(ahead * gain[:, None], axis=1)
