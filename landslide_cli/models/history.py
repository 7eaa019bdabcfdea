"""What a model is given: for each row, one point's record as it was known at one origin."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from landslide_cli.methods.filters import Filtered, run_filters
from landslide_cli.methods.series import Array, bridge, ratio
from landslide_cli.steps import Step


@dataclass(frozen=True)
class History:
    """The last column of `readings` is the origin, and always holds a reading. NaN is missing.

    Models work on `position`, which has no offset, size or sign, and `restore` puts those back. That is why
    scaling or negating a record scales or negates its forecast.
    """

    step: Step
    readings: Array  # (row, time), mm
    drivers: Array  # (row, driver, time)
    future: Array  # (row, driver, horizon); NaN unless observed or planned
    kinds: tuple[str, ...]
    neighbours: Array  # (row, recent step): the other points' mean pace
    shortfall: Array | None = None  # (row, time): the share of its step that was still to come at a reading
    names: tuple[str, ...] = ()  # of the drivers
    labels: tuple[tuple[str, int], ...] = ()  # (point, origin) of each row

    def __len__(self) -> int:
        return len(self.readings)

    @property
    def horizon(self) -> int:
        return self.future.shape[-1]

    @cached_property
    def seen(self) -> Array:
        return ~np.isnan(self.readings)

    @cached_property
    def age(self) -> Array:
        """Steps since the first reading in view."""
        return self.seen.shape[1] - 1 - self.seen.argmax(axis=1)

    @cached_property
    def millimetres(self) -> Array:
        """Gap-free displacement from the last reading, with readings from unfinished steps carried to their ends."""
        moved = bridge(self.readings - self.readings[:, -1:])
        if self.shortfall is not None:
            short = np.where(self.seen, self.shortfall, 0)[:, 2:]
            moved[:, 2:] += short * (moved[:, 2:] - moved[:, :-2]) / (2 - short)
        return moved

    @cached_property
    def unit(self) -> Array:
        """The size of a recent step in mm, signed by the direction of movement. Zero for a constant record."""
        change = np.diff(self.millimetres, axis=1)
        size = np.abs(change)
        usual = sum(
            share * size[:, -span:].sum(axis=1) / np.clip(self.age, 1, span)
            for span, share in ((4, 0.5), (24, 0.5), (size.shape[1], 0.01))
        )
        return usual * direction(change)

    @cached_property
    def position(self) -> Array:
        moved = self.millimetres
        return (moved - moved[:, -1:]) * ratio(np.ones(1), self.unit)[:, None]

    @cached_property
    def change(self) -> Array:
        """The movement in each step, in units; zero before the record began."""
        return np.diff(self.position, axis=1, prepend=self.position[:, :1])

    @cached_property
    def measured(self) -> Array:
        """Where `change` is inside the record."""
        return np.arange(self.seen.shape[1])[::-1] < self.age[:, None]

    @cached_property
    def filtered(self) -> Filtered:
        return run_filters(self.position, self.seen)

    def as_read(self) -> "History":
        """The same, with no reading carried to the end of its step."""
        return replace(self, shortfall=None)

    def back(self, steps: Array) -> Array:
        """Position some steps before the origin; the first reading stands in for anything earlier."""
        return self.position[:, np.maximum(self.position.shape[1] - 1 - steps, 0)]

    def in_millimetres(self, positions: Array) -> Array:
        """From (row, horizon, k) in units of `position`."""
        origin = self.readings[:, -1] + self.millimetres[:, -1]
        return origin[:, None, None] + positions * self.unit[:, None, None]

    def restore(self, quantiles: Array) -> Array:
        """Quantiles in mm, in rising order whatever the direction of movement."""
        return np.sort(self.in_millimetres(quantiles), axis=-1)


def direction(change: Array) -> Array:
    """+1 or -1 for each row. The newest steps count less, so that one bad reading seldom turns a point round."""
    lag = np.arange(change.shape[1])[::-1]
    return np.where(change @ (np.minimum((lag + 1) / 8, 1) * np.exp(-lag / change.shape[1])) < 0, -1.0, 1.0)
