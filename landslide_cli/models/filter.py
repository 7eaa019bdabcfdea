"""`filter`: level and damped velocity, from the filters that have lately erred least."""

from landslide_cli.methods.filters import run_filters
from landslide_cli.methods.series import Array
from landslide_cli.models.bands import PAST_ORIGINS
from landslide_cli.models.baselines import Rule
from landslide_cli.models.history import History


class Filter(Rule):
    name = "filter"
    minimum_readings = 6

    def paths(self, history: History) -> Array:
        return run_filters(history.position, history.seen, PAST_ORIGINS).paths(history.horizon, PAST_ORIGINS)
