"""The extreme learning machine (the GWO-ELM paper's Eq. 4-7), and the fitness of many hidden layers at once.

A hidden layer is (neuron, input + 1): each neuron's input weights, then its bias.
"""

from contextlib import suppress

import numpy as np

from landslide_cli.methods.series import Array
from landslide_cli.methods.wolves import hunt

ACTIVATIONS = ("sigmoid", "rbf", "sine")
REWEIGHTINGS = 3
# Hidden values scored in one go: few enough to stay in the processor's cache.
CACHED_VALUES = 120_000
# Single precision cannot tell a direction weaker than this share of a neuron's energy from rounding, and a search
# would lean on the rounding.
JITTER = 2e-6
# A penalty this heavy is as good as a constraint.
STIFF = 1e4


def activate(sums: Array, activation: str) -> Array:
    """
    >>> [float(activate(np.zeros(1), name)[0]) for name in ACTIVATIONS]
    [0.5, 1.0, 0.0]
    """
    if activation == "sigmoid":
        return 0.5 + 0.5 * np.tanh(sums / 2)
    return np.exp(-(sums**2)) if activation == "rbf" else np.sin(sums)


def hidden_values(layers: Array, inputs: Array, activation: str) -> Array:
    """H of Eq. 6, by (..., row, neuron), for (row, input) inputs and one hidden layer or a stack of them."""
    return activate(inputs @ layers[..., :-1].mT + layers[..., None, :, -1], activation)


def quantiles(values: Array, levels: float | Array) -> Array:
    """As `np.quantile`, whose checks take longer than a whole fit to a few dozen rows.

    >>> quantiles(np.array([4.0, 1, 2, 8]), np.array([0.5, 1]))
    array([3., 8.])
    """
    return np.interp(np.multiply(levels, len(values) - 1), np.arange(len(values)), np.sort(values))


def output_weights(hidden: Array, target: Array, ridge: float, weight: Array | None = None) -> Array:
    """By (..., neuron + 1), an intercept last. With no ridge and no weights this is Eq. 7, whose intercept is zero."""
    weight = np.ones(len(target)) if weight is None else weight / weight.mean()
    root = np.sqrt(weight)
    if not ridge:
        weights = np.linalg.pinv(hidden * root[:, None]) @ (target * root)
        return np.concatenate([weights, np.zeros_like(weights[..., :1])], axis=-1)
    # Shrinking must lead to the mean of the target, not to the bottom of its scale.
    mean = weight[None] @ hidden / len(target)
    centred = (hidden - mean) * root[:, None]
    system = centred.mT @ centred + ridge * np.eye(hidden.shape[-1])
    weights = np.linalg.solve(system, centred.mT @ (target * root)[:, None])
    return np.concatenate([weights, weight @ target / len(target) - mean @ weights], axis=-2)[..., 0]


def robust_output_weights(hidden: Array, target: Array, ridge: float, weight: Array) -> Array:
    """For a stack of layers that are averaged: reweighted towards least absolute error, so that a surge is one row."""
    weights = output_weights(hidden, target, ridge, weight)
    for _ in range(REWEIGHTINGS):
        miss = np.abs(output(hidden, weights).mean(axis=0) - target)
        weights = output_weights(hidden, target, ridge, weight / np.maximum(miss, quantiles(miss, 0.5) + 1e-9))
    return weights


def output(hidden: Array, weights: Array) -> Array:
    return (hidden @ weights[..., :-1, None])[..., 0] + weights[..., -1:]


class Moments:
    """The sums of products of (hidden values, one, target) over some rows, for each wolf of a pack.

    The sigmoid is (1 + tanh(z / 2)) / 2, and its hidden values here are that tanh: quicker, and centred, which keeps
    more digits in single precision.
    """

    def __init__(self, inputs: Array, target: Array, wolves: int, neurons: int, activation: str) -> None:
        rows, self.neurons, self.activation = len(target), neurons, activation
        self.inputs = np.vstack([inputs.T, np.ones(rows)]).astype(np.float32, order="C")
        self.inputs /= 2 if activation == "sigmoid" else 1
        products = np.empty((wolves, neurons + 2, neurons), np.float32)
        size = int(np.clip(CACHED_VALUES // (rows * neurons), 1, wolves))
        buffers, self.groups = dict[int, Array](), []
        for first in range(0, wolves, size):
            count = min(size, wolves - first)
            if count not in buffers:
                # Neurons first, so that all the values to activate are one block.
                buffers[count] = np.ones((neurons + 2, count, rows), np.float32)
                buffers[count][-1] = target
            group, by_wolf = slice(first, first + count), buffers[count].transpose(1, 0, 2)
            hidden = buffers[count][:-2].reshape(-1, rows)
            self.groups.append((group, hidden, by_wolf, by_wolf[:, :-2].mT, products[group]))
        self.energies = products.reshape(wolves, -1)[:, : neurons**2 : neurons + 1]
        self.products, self.sums = products, np.empty((wolves, neurons + 2, neurons + 2))
        self.sums[:, -2:, -2:] = [[rows, target.sum()], [target.sum(), target @ target]]

    def __call__(self, pack: Array) -> Array:
        layers = pack.reshape(len(pack), self.neurons, -1).transpose(1, 0, 2)
        for group, hidden, left, right, products in self.groups:
            np.matmul(layers[:, group].reshape(len(hidden), -1), self.inputs, out=hidden)
            if self.activation == "sigmoid":
                np.tanh(hidden, out=hidden)
            else:
                hidden[:] = activate(hidden, self.activation)
            np.matmul(left, right, out=products)
        self.energies *= 1 + JITTER
        self.sums[..., :-2] = self.products
        self.sums[:, :-2, -2:] = self.sums[:, -2:, :-2].mT
        return self.sums


class PackError:
    """The RMSE that each wolf's hidden layer gives: on `held_back` later rows or, with any ridge
    penalty added, on the rows it was fitted to."""

    def __init__(
        self, inputs: Array, target: Array, wolves: int, neurons: int, activation: str, ridge: float, held_back: int
    ) -> None:
        fitted, halved = len(target) - held_back, activation == "sigmoid"
        self.rows = held_back or fitted
        self.fit = Moments(inputs[:fitted], target[:fitted], wolves, neurons, activation)
        self.later = Moments(inputs[fitted:], target[fitted:], wolves, neurons, activation) if held_back else None
        self.penalty = np.diag([ridge * (4 if halved else 1) + 1e-9 * fitted] * neurons + [0, 1e-12])
        if not ridge:
            # The paper's network has no intercept. Written with tanh, its intercept is the sum of its weights.
            excess = np.array([-1.0 * halved] * neurons + [1, 0])
            self.penalty += STIFF * fitted * np.outer(excess, excess)

    def __call__(self, pack: Array) -> Array:
        sums = self.fit(pack)
        system = sums + self.penalty
        if not self.later:
            # The last pivot is the length of the residual, so no weights need solving for, unless the fit is exact.
            with suppress(np.linalg.LinAlgError):
                return np.linalg.cholesky(system)[:, -1, -1] / self.rows**0.5
        weights = np.full((*sums.shape[:2], 1), -1.0)
        weights[:, :-1] = np.linalg.solve(system[:, :-1, :-1], system[:, :-1, -1:])
        squares = weights.mT @ (self.later(pack) if self.later else system) @ weights
        return np.sqrt(np.abs(squares[:, 0, 0]) / self.rows)


def search_layer(
    inputs: Array,
    target: Array,
    random: np.random.Generator,
    *,
    wolves: int = 30,
    iterations: int = 220,
    neurons: int = 10,
    activation: str = "sigmoid",
    bound: float = 1.0,
    ridge: float = 0.0,
    held_back: int = 0,
) -> tuple[Array, Array]:
    """One GWO-ELM search, by default as published: the best hidden layer, and the convergence curve."""
    error = PackError(inputs, target, wolves, neurons, activation, ridge, held_back)
    best, curve = hunt(error, neurons * (inputs.shape[1] + 1), wolves, iterations, bound, random)
    return best.reshape(neurons, -1), curve
