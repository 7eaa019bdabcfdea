"""Support vector regression by LIBSVM with an RBF kernel (the SVR paper's Eq. 1-5), and its grid search."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from landslide_cli.methods.series import Array

EPSILON_SVR, EVEN = 3, np.empty(0)


def squared_distances(first: Array, second: Array) -> Array:
    """Exactly zero from a row to itself, as in LIBSVM, whose path to a solution turns on the last digit there."""
    from scipy.spatial.distance import cdist

    return cdist(first, second, "sqeuclidean")


def solve(
    kernel: Array, target: Array, cost: float, epsilon: float, weight: Array = EVEN
) -> tuple[Array, Array, float]:
    """The support rows, their dual weights and the bias, as `sklearn.svm.SVR` finds them.

    This is the binding that `SVR.fit` calls. On a few dozen rows, the checks around it take ten times the solve.
    """
    from sklearn.svm import _libsvm

    _libsvm.set_verbosity_wrap(0)
    support, _, _, dual, bias, *_ = _libsvm.fit(
        kernel,
        np.ascontiguousarray(target),
        svm_type=EPSILON_SVR,
        kernel="precomputed",
        C=cost,
        epsilon=epsilon,
        sample_weight=weight,
    )
    return support, dual[0], float(bias[0])


def forward_folds(rows: int, folds: int) -> list[tuple[int, int]]:
    """Each fold learns from the rows before `start`, and is scored on those from there to `stop`.

    >>> forward_folds(10, 3)
    [(4, 6), (6, 8), (8, 10)]
    """
    folds = min(folds, rows - 1)
    size = rows // (folds + 1)
    return [(start, start + size) for start in range(rows - folds * size, rows, size)]


@dataclass(frozen=True)
class Surface:
    """The mean squared error over the folds by (C, gamma), both as powers of two; NaN where scoring was cut short."""

    costs: Array
    gammas: Array
    errors: Array

    @property
    def best(self) -> tuple[float, float]:
        """Of equal errors, the smallest C and then the smallest gamma."""
        # Errors that differ by rounding alone are equal.
        row, column = np.argwhere(self.errors <= np.nanmin(self.errors) * (1 + 1e-12))[0]
        return float(self.costs[row]), float(self.gammas[column])


class Search:
    """Scores grids of C and gamma, and solves only what could change the answer.

    Distances are shared by all candidates, and a kernel by all C. A fit that does not press on its C is also the
    fit for any larger C. A candidate met in an earlier grid is not fitted again.
    """

    def __init__(self, inputs: Array, target: Array, folds: int, epsilon: float) -> None:
        self.distances, self.target, self.epsilon = squared_distances(inputs, inputs), target, epsilon
        self.folds = forward_folds(len(target), folds)
        self.known: dict[tuple[int, float, float], float] = {}

    def score(self, fold: int, costs: Array, gamma: float, ceiling: Array) -> Array:
        """One fold's errors at one gamma, for rising costs. A cost whose `ceiling` is below zero is passed over."""
        start, stop = self.folds[fold]
        kernel = np.exp(-(2.0**gamma) * self.distances[:stop, :start])
        errors, slack = np.full(len(costs), np.nan), None
        for index in np.flatnonzero(ceiling >= 0).tolist():
            key = (fold, costs[index], gamma)
            if key not in self.known and slack is None:
                cost = 2.0 ** costs[index]
                support, dual, bias = solve(kernel[:start], self.target[:start], cost, self.epsilon)
                miss = kernel[start:, support] @ dual + bias - self.target[start:stop]
                self.known[key] = miss @ miss / len(miss)
                if np.abs(dual).max(initial=0) < cost / 2:
                    slack = self.known[key]
            errors[index] = self.known[key] if slack is None else self.known.setdefault(key, slack)
        return errors

    def surface(self, costs: Array, gammas: Array, whole: bool) -> Surface:
        """Unless the `whole` surface is wanted, a candidate is dropped once its errors so far exceed the best total."""
        folds, best = range(len(self.folds)), np.inf
        totals = np.column_stack([self.score(0, costs, gamma, np.zeros(len(costs))) for gamma in gammas])
        # What an earlier grid found sets the bar, and the first fold, which is the quickest, shows where to look.
        for cost, gamma in () if whole else product(costs, gammas):
            best = min(best, sum(self.known.get((fold, cost, gamma), np.inf) for fold in folds))
        for column in np.argsort(totals.min(axis=0), kind="stable"):
            for fold in folds[1:]:
                totals[:, column] += self.score(fold, costs, gammas[column], best - totals[:, column])
            best = best if whole else np.fmin.reduce(totals[:, column], initial=best)
        return Surface(costs, gammas, totals / len(self.folds))


def powers(low: float, high: float, step: float) -> Array:
    return low + step * np.arange(int((high - low) / step + 1e-9) + 1.0)
