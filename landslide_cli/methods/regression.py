"""Many small regressions at once, in which a term is used only if the evidence is for it.

Each gain has a normal prior, and each term has prior odds of mattering at all. Terms are added or dropped one at a
time, whichever raises the posterior odds most. The sweep operator (Goodnight 1979) gives every such move's effect.
"""

from dataclasses import dataclass

import numpy as np

from landslide_cli.methods.series import Array, ratio

# Enough to find a law of a few terms and mend a wrong first choice.
MOST_MOVES = 14
# A misfit is never taken as smaller than this share of the target, so that exact data need no special case.
LEAST_MISFIT = 1e-8
# Cauchy's weights: an error of this many mean errors counts half, so that one wild spell does not set the gains.
OUTLIER = 2.5


@dataclass(frozen=True)
class Regression:
    used: Array  # (row, term)
    swept: Array  # (row, term + 1, term + 1): the normal equations, with the used terms swept out
    evidence: Array  # (row, term): the log odds on each term being in, given the others that are
    variance: Array  # (row,): of the misfit

    @property
    def gains(self) -> Array:
        return self.swept[:, :-1, -1] * self.used

    @property
    def gain_errors(self) -> Array:
        """Standard errors of the gains that are used."""
        return np.sqrt(np.abs(diagonal(self.swept)) * self.variance[:, None]) * self.used

    def including(self, terms: Array) -> "Regression":
        """The same fit with these terms in, whatever the evidence for them."""
        swept, used = self.swept.copy(), self.used.copy()
        for term in terms:
            rows = np.flatnonzero(~used[:, term])
            sweep(swept, used, rows, np.full(len(rows), term))
        return Regression(used, swept, self.evidence, self.variance)

    def variance_of(self, values: Array) -> Array:
        """Of the fitted sum of (row, case, term) values, by (row, case).

        This counts the error of the gains, and the terms that were left out but that the record does not rule out.
        """
        used = values * self.used[:, None]
        shared = used @ self.swept[:, :-1, :-1]
        from_gains = -(shared * used).sum(axis=-1) * self.variance[:, None]
        unexplained = np.abs(diagonal(self.swept))
        mean_square = (self.swept[:, :-1, -1] / unexplained) ** 2 + self.variance[:, None] / unexplained
        odds = np.exp(np.minimum(self.evidence, 0)) * ~self.used
        chances = odds / (1 + odds.sum(axis=1, keepdims=True))
        from_left_out = ((values - shared) ** 2 @ (chances * mean_square)[..., None])[..., 0]
        return np.maximum(from_gains, 0) + from_left_out


def diagonal(swept: Array) -> Array:
    return np.diagonal(swept, axis1=1, axis2=2)[:, :-1]


def sweep(swept: Array, used: Array, rows: Array, terms: Array) -> None:
    """Add each row's term if it is out, and drop it if it is in."""
    line, pivot = swept[rows, terms], swept[rows, terms, terms]
    scaled = line / pivot[:, None]
    swept[rows] -= line[:, :, None] * scaled[:, None]
    swept[rows, terms] = swept[rows, :, terms] = scaled * np.sign(pivot)[:, None]
    swept[rows, terms, terms] = -1 / pivot
    used[rows, terms] ^= True


def evidence_for(swept: Array, used: Array, ridge: Array, count: Array, log_odds: Array, one_way: Array) -> Array:
    """The log posterior odds of the fit with each term against the fit without it."""
    pivots, moments, misfit = np.abs(diagonal(swept)), swept[:, :-1, -1], swept[:, -1, -1:]
    change = moments**2 / pivots
    better_fit = np.where(used, np.log1p(change / misfit), -np.log1p(-np.minimum(change / misfit, 1 - 1e-12)))
    # Occam's factor: how far the record narrows the gain from its prior.
    narrowing = np.log(np.where(used, 1 / pivots, pivots) / ridge)
    wrong_way = one_way & (moments < 0)
    return (np.where(wrong_way, -1, 1) * count[:, None] * better_fit - narrowing) / 2 + log_odds


def robust_table(columns: Array, left: Array, count: Array, outlier: float = OUTLIER) -> tuple[Array, Array]:
    """(reading, row, k) columns as a table by (row, reading, k), weighted; and by row, the variance of its errors.

    `left` is what an earlier fit left of the last column, by (reading, row).
    """
    size = np.abs(left)
    weights = 1 / np.hypot(1, ratio(size, outlier * size.sum(axis=0) / count))
    variance = ((left * weights) ** 2).sum(axis=0) / count + 1e-9
    return (columns * weights[..., None]).transpose(1, 0, 2), variance


def fit_by_evidence(table: Array, count: Array, ridge: Array, log_odds: Array, one_way: Array) -> Regression:
    """Fit the last column of a (row, reading, term + 1) table, whose errors are independent and alike.

    The first term is always used. `ridge` is the misfit's variance over each gain's prior variance, by (row, term).
    `count` is the number of readings in each row, and the gains of `one_way` terms cannot be negative.
    """
    rows, terms = np.arange(len(table)), np.arange(table.shape[-1] - 1)
    swept = table.transpose(0, 2, 1) @ table
    swept[:, terms, terms] += ridge
    swept[:, -1, -1] = swept[:, -1, -1] * (1 + LEAST_MISFIT) + 1e-30
    used = np.zeros((len(table), len(terms)), bool)
    sweep(swept, used, rows, np.zeros(len(rows), int))
    # A term may be left the wrong way round by the last move, so the moves end with drops alone.
    for move in range(2 * MOST_MOVES):
        evidence = evidence_for(swept, used, ridge, count, log_odds, one_way)
        benefit = np.where(used, -evidence, evidence if move < MOST_MOVES else -np.inf)
        benefit[used & one_way & (swept[:, :-1, -1] < 0)] = np.inf
        benefit[:, 0] = 0
        best = benefit.argmax(axis=1)
        if not best.any():
            break
        sweep(swept, used, rows[best > 0], best[best > 0])
    return Regression(used, swept, evidence, swept[:, -1, -1] / np.maximum(count - used.sum(axis=1), 1))
