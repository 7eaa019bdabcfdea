"""Many small non-negative regressions at once."""

import numpy as np

from landslide_cli.methods.series import Array


def non_negative_fit(terms: Array, target: Array, weight: Array, ridge: float, sweeps: int = 25) -> Array:
    """Gains >= 0 by (row, term) for (row, term, time) terms, by coordinate descent.

    The ridge is a share of each term's own energy, so the terms' units do not matter.
    """
    weighted = terms * weight[:, None]
    gram = np.ascontiguousarray((weighted @ terms.transpose(0, 2, 1)).transpose(1, 2, 0))
    slope = np.ascontiguousarray((weighted @ target[..., None])[..., 0].T)
    each = np.arange(len(gram))
    gram[each, each] = gram[each, each] * (1 + ridge) + 1e-3 * ridge * weight.sum(axis=1) + 1e-12
    gains = np.zeros_like(slope)
    for _ in range(sweeps):
        for term in each:
            change = np.maximum(slope[term] / gram[term, term], -gains[term])
            gains[term] += change
            slope -= gram[term] * change
    return gains.T
