"""The naive forecasts that every model stands beside."""

from abc import abstractmethod

import numpy as np

from landslide_cli.methods.series import Array
from landslide_cli.models.bands import PAST_ORIGINS, bands_around, past_errors
from landslide_cli.models.contract import MEDIAN, Forecast, Model
from landslide_cli.models.drivers import years_back
from landslide_cli.models.history import History

LAGS = np.arange(PAST_ORIGINS)[::-1]


class Rule(Model):
    """A forecast so cheap that it can be repeated from every recent step, which gives its errors and so its bands."""

    skewed = True

    @abstractmethod
    def paths(self, history: History) -> Array:
        """Positions by (row, origin, horizon), forecast from the last `PAST_ORIGINS` steps; NaN if there is none."""

    def forecast(self, history: History) -> Forecast:
        paths = self.paths(history)
        return Forecast(history.restore(bands_around(paths[:, -1], past_errors(history, paths), self.skewed)))


class Persistence(Rule):
    """The last reading, repeated."""

    name = "persistence"

    def paths(self, history: History) -> Array:
        return history.back(LAGS)[..., None].repeat(history.horizon, axis=-1)

    def forecast(self, history: History) -> Forecast:
        return super().forecast(history.as_read())


class Drift(Rule):
    """The mean velocity since the first reading in view, continued."""

    name = "drift"

    def paths(self, history: History) -> Array:
        position, elapsed = history.back(LAGS), history.age[:, None] - LAGS
        velocity = (position - history.position[:, :1]) / np.where(elapsed > 0, elapsed, np.nan)
        return position[..., None] + velocity[..., None] * np.arange(1, history.horizon + 1)


class Seasonal(Rule):
    """The last reading, plus the movement over the same steps a year earlier (a day, for steps under a day)."""

    name = "seasonal"
    # An unusual year is missed one way when it comes, and the other way a year later.
    skewed = False

    def paths(self, history: History) -> Array:
        season, steps = history.step.season, np.arange(1, history.horizon + 1)
        cycles = np.ceil(steps / season) - 1
        within = np.rint(steps - cycles * season).astype(int)
        start = LAGS[:, None] + years_back(season, np.ones(1), 1)[0]
        earlier = history.back(start)
        moved = (
            history.back(np.maximum(start - within, LAGS[:, None]))
            - earlier
            + cycles * (history.back(LAGS[:, None]) - earlier)
        )
        return np.where(start <= history.age[:, None, None], history.back(LAGS[:, None]) + moved, np.nan)

    def forecast(self, history: History) -> Forecast:
        needed = round(history.step.season) + 3
        if not history.step.season:
            reasons = dict.fromkeys(
                range(len(history)), f"a step of {history.step.span(1)} shows no yearly or daily cycle"
            )
            return Forecast(Forecast.blank(len(history), history.horizon).quantiles, reasons)
        reason = f"needs a record of {history.step.span(needed)}: one whole cycle and three steps"
        quantiles = super().forecast(history).quantiles
        # A cycle's errors mostly reflect that one cycle's size, so a few cycles say little about the tails.
        cycles = np.minimum(history.age - history.step.season, PAST_ORIGINS) / history.step.season
        median = quantiles[..., MEDIAN, None]
        quantiles = median + (quantiles - median) * (
            1 + np.array([1, 0.2, 0, 0.2, 1]) / np.maximum(cycles, 2)[:, None, None]
        )
        return Forecast(quantiles, {int(row): reason for row in np.flatnonzero(history.age < needed)})
