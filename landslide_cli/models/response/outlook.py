"""What a fitted law expects, and how sure it is."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from landslide_cli.methods.kalman import variance_ahead
from landslide_cli.methods.series import Array
from landslide_cli.models.drivers import Forcing, forcings
from landslide_cli.models.history import History
from landslide_cli.models.response.courses import FUTURES
from landslide_cli.models.response.fit import RESTING_PACE, Law, fit_law, pace_of
from landslide_cli.models.response.terms import NO_DRIVER, irreversible, pushing


@dataclass(frozen=True)
class Outlook:
    """Movement from the last reading, in units of `History.position`."""

    paths: Array  # (row, future, horizon)
    travel: Array  # (row, horizon, term): each term's mean movement, at a gain of one
    driven: Array  # (row, horizon): the drivers' part of the mean path
    noise_variance: Array  # (row, horizon): from the instrument, and from the slope straying from its law
    law_variance: Array  # (row, horizon): from not knowing the law exactly

    @property
    def mean(self) -> Array:
        return self.paths.mean(axis=1)

    @property
    def weather_variance(self) -> Array:
        """From not knowing the future drivers."""
        return self.paths.var(axis=1)

    @property
    def spread(self) -> Array:
        """The standard deviation from all causes."""
        return np.sqrt(self.noise_variance + self.law_variance + self.weather_variance)


class Expectation(NamedTuple):
    """A history's drivers, the law that was fitted to it, and where that law leads."""

    drivers: list[Forcing]
    law: Law
    usual: Outlook  # under the usual futures
    given: Outlook  # under the drivers that were given; `usual` itself if none were


def expect(history: History) -> Expectation:
    drivers = forcings(history)
    law = fit_law(history, drivers)
    usual = outlook(law, law.ahead[:, :, :FUTURES])
    given = outlook(law, law.ahead[:, :, FUTURES:]) if law.ahead.shape[2] > FUTURES else usual
    return Expectation(drivers, law, usual, given)


def anomalous_velocity(law: Law, pace: Array) -> Array:
    """The present anomaly at a (row, future, horizon) pace, before it fades.

    It can halve or double a later push. Anything beyond that is movement of its own, which a push does not multiply.
    It is never so far below the law that a harder push would mean less movement.
    """
    anomaly, mean_speed = law.misfit(law.filtered.state.anomaly)[:, None, None], law.pace.mean_speed[..., None]
    anomaly = np.maximum(anomaly, -mean_speed / (1 - RESTING_PACE))
    share = np.clip(anomaly, -mean_speed / 2, mean_speed)
    return share * pace + (anomaly - share) * np.minimum(pace, law.pace.at_origin[..., None])


def velocity_ahead(gains: Array, futures: Array) -> Array:
    rows, terms, *cases = futures.shape
    return (gains[:, None] @ futures.reshape(rows, terms, -1)).reshape(rows, *cases)


def pace_ahead(law: Law, futures: Array) -> Array:
    """The anomaly was measured at the first fit's pace, which goes on. Given drivers add to it by the final law."""
    usual, lasting = law.ahead[:, :, :FUTURES], law.gains * irreversible(law.terms)
    speed = np.abs(velocity_ahead(law.pace.gains, usual))
    if law.ahead.shape[2] > FUTURES:
        speed = speed + velocity_ahead(lasting, futures) - velocity_ahead(lasting, usual)
    return pace_of(np.maximum(speed, law.pace.surge[..., None]), law.pace.mean_speed[..., None])


def outlook(law: Law, futures: Array) -> Outlook:
    """`futures` are the terms' velocities by (row, term, future, horizon)."""
    state, steps = law.filtered.state, np.arange(1, futures.shape[-1] + 1)
    velocity, pace = velocity_ahead(law.gains, futures), pace_ahead(law, futures)
    fading = np.exp(-steps / law.noise.memory)[:, None]
    # The slope is not exactly where it was last read.
    offset = law.misfit(state.departure - law.at_origin)
    paths = offset[:, None, None] + np.cumsum(velocity + anomalous_velocity(law, pace) * fading, axis=-1)

    travel = np.cumsum(np.einsum("rkfh->rkh", futures) / FUTURES, axis=-1).transpose(0, 2, 1)
    driven = np.vecdot(travel, (law.gains * (law.drivers != NO_DRIVER))[:, None])
    # An error in a gain matters only as far as the filter has not already made up for it.
    carried = np.cumsum((pace * fading).mean(axis=1), axis=-1)[..., None] * state.anomaly[:, None, :-1]
    exposure = travel + (law.at_origin - state.departure)[:, None, :-1] - carried
    noise_variance = variance_ahead(state, law.noise, pace.mean(axis=1)) * law.regression.variance[:, None]
    from_drift = law.drift.doubt * np.vecdot(exposure, (law.gains * pushing(law.terms))[:, None])
    return Outlook(paths, travel, driven, noise_variance, law.regression.variance_of(exposure) + from_drift**2)
