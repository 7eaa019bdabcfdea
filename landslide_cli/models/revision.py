"""Revising a forecast by the errors that were already known at its origin."""

from dataclasses import dataclass

import numpy as np

from landslide_cli.methods.series import Array, quantile_known, ratio
from landslide_cli.models.contract import HI80, LO80, MEDIAN

# The weight of the model's own bands, as a number of past origins, against what those origins showed.
TRUST = 24
# The share of the members' weight that is dropped at each extreme, so that one wild member cannot lead.
TRIM = 0.15


@dataclass(frozen=True)
class Experience:
    """What earlier forecasts of each row have shown."""

    surprises: Array  # (row, error): errors as multiples of the 80% band's reach on their side; NaN if unknown
    origins: Array  # (row,): how many past origins those come from
    losses: Array  # (row, member): each member's share of the members' absolute errors

    @classmethod
    def of(cls, quantiles: Array, members: Array, observed: Array) -> "Experience":
        """From (row, past origin, horizon) readings, NaN where not yet known, and the forecasts of them."""
        miss = observed - quantiles[..., MEDIAN]
        reach = np.where(miss > 0, quantiles[..., HI80], quantiles[..., LO80]) - quantiles[..., MEDIAN]
        surprises = np.abs(ratio(miss, reach, np.nan))
        losses = np.nansum(np.abs(members - observed[..., None]), axis=(1, 2))
        origins = (~np.isnan(surprises)).any(axis=-1).sum(axis=-1)
        return cls(surprises.reshape(len(miss), -1), origins, ratio(losses, losses.sum(axis=1, keepdims=True)))

    def pooled(self, rows: Array) -> "Experience":
        """One experience for many points. The points of one image share their errors in part, so each counts little."""
        origins = np.minimum(self.origins[rows].sum(keepdims=True) / 8, 12)
        return Experience(self.surprises[rows].reshape(1, -1), origins, self.losses[rows].mean(axis=0, keepdims=True))

    @property
    def stretch(self) -> Array:
        """The factor that would have made the bands cover 80%, shrunk towards one when evidence is thin."""
        needed = np.clip(np.nan_to_num(quantile_known(self.surprises, 0.8), nan=1), 0.4, 4)
        return needed ** (self.origins / (self.origins + TRUST))

    def weights(self, prior: Array) -> Array:
        weights = prior / (self.losses + 1e-3) ** 2
        return weights / weights.sum(axis=1, keepdims=True)


def blend(members: Array, weights: Array, scale: Array) -> Array:
    """A trimmed weighted mean of (row, horizon, member) forecasts, whose last member is the last reading.

    Movement spans orders of magnitude, so it is averaged on a scale that is logarithmic beyond the noise.
    Raising any member cannot lower the result.
    """
    last = members[..., -1:]
    tamed = np.arcsinh(ratio(members - last, scale[..., None]))
    order = np.argsort(tamed, axis=-1)
    weights = np.take_along_axis(np.broadcast_to(weights[:, None], tamed.shape), order, -1)
    upto = np.cumsum(weights, axis=-1)
    kept = np.clip(upto, TRIM, 1 - TRIM) - np.clip(upto - weights, TRIM, 1 - TRIM)
    return last[..., 0] + scale * np.sinh((kept * np.take_along_axis(tamed, order, -1)).sum(axis=-1) / (1 - 2 * TRIM))


def revise(quantiles: Array, members: Array, scale: Array, prior: Array, experience: Experience) -> Array:
    """Blend the members, if there are any, then stretch the bands.

    Members that disagree are no reason for more certainty: the bands keep their ends, unless the new median
    comes within half of an end's former distance.
    """
    median = own = quantiles[..., MEDIAN, None]
    if len(prior):
        median = blend(members, experience.weights(prior), scale)[..., None]
    side = np.sign(np.arange(quantiles.shape[-1]) - MEDIAN)
    reach = np.maximum(side * (quantiles - median), side * (quantiles - own) / 2)
    return median + side * reach * experience.stretch[:, None, None]
