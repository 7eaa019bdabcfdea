"""The extreme learning machine (the GWO-ELM paper's Eq. 4-7), and the fitness of many hidden layers at once.

A hidden layer is (neuron, input + 1): each neuron's input weights, then its bias.
"""

import numpy as np

from landslide_cli.methods.series import Array
from landslide_cli.methods.wolves import hunt

ACTIVATIONS = ("sigmoid", "rbf", "sine")
REWEIGHTINGS = 3
# Hidden values scored in one go: few enough to stay in the processor's cache.
CACHED_VALUES = 100_000
# Single precision cannot tell directions weaker than this from rounding, so a search must not lean on them.
JITTER = 3e-7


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
        weights = output_weights(hidden, target, ridge, weight / np.maximum(miss, np.median(miss) + 1e-9))
    return weights


def output(hidden: Array, weights: Array) -> Array:
    return (hidden @ weights[..., :-1, None])[..., 0] + weights[..., -1:]


class Moments:
    """The sums of products of (hidden values, one, target) over some rows, for each wolf of a pack."""

    def __init__(self, inputs: Array, target: Array, wolves: int, neurons: int, activation: str) -> None:
        rows, self.neurons, self.activation = len(target), neurons, activation
        self.inputs = np.vstack([inputs.T, np.ones(rows)]).astype(np.float32, order="C")
        group = int(np.clip(CACHED_VALUES // (rows * neurons), 1, wolves))
        self.groups = [slice(first, min(first + group, wolves)) for first in range(0, wolves, group)]
        # Neurons first, so that the values to activate are one block.
        self.values = np.empty((neurons + 2, group, rows), np.float32)
        self.values[-2], self.values[-1] = 1, target
        self.products = np.empty((wolves, neurons, neurons + 2), np.float32)
        self.sums = np.empty((wolves, neurons + 2, neurons + 2))
        self.sums[:, -2:, -2:] = [[rows, target.sum()], [target.sum(), target @ target]]
        # The sigmoid is (1 + tanh(z / 2)) / 2. Summing the centred tanh keeps more digits, and is put right after.
        self.back = np.eye(neurons + 2)
        if activation == "sigmoid":
            self.inputs /= 2
            self.back[:neurons] /= 2
            self.back[:neurons, -2] = 0.5
        self.forth = self.back.T.copy()

    def __call__(self, pack: Array) -> Array:
        layers = pack.reshape(len(pack), self.neurons, -1)
        for group in self.groups:
            values = self.values[:, : group.stop - group.start]
            hidden, by_wolf = values[:-2], values.transpose(1, 0, 2)
            np.matmul(layers[group], self.inputs, out=by_wolf[:, :-2])
            if self.activation == "sigmoid":
                np.tanh(hidden, out=hidden)
            else:
                hidden[:] = activate(hidden, self.activation)
            np.matmul(by_wolf[:, :-2], by_wolf.mT, out=self.products[group])
        self.sums[:, :-2] = self.products
        self.sums[:, -2:, :-2] = self.products[..., -2:].mT
        return self.back @ self.sums @ self.forth


class PackError:
    """The RMSE that each wolf's hidden layer gives: on the rows it was fitted to, or on `held_back` later ones."""

    def __init__(
        self, inputs: Array, target: Array, wolves: int, neurons: int, activation: str, ridge: float, held_back: int
    ) -> None:
        fitted = len(target) - held_back
        self.rows = held_back or fitted
        self.fit = Moments(inputs[:fitted], target[:fitted], wolves, neurons, activation)
        self.later = Moments(inputs[fitted:], target[fitted:], wolves, neurons, activation) if held_back else None
        # An endless penalty on the intercept is the paper's network, which has none.
        self.penalty = np.diag([ridge] * neurons + [0 if ridge else 1e30, 0]) + JITTER * fitted * np.eye(neurons + 2)
        self.penalised = bool(ridge)

    def __call__(self, pack: Array) -> Array:
        sums = self.fit(pack)
        system = sums + self.penalty
        if not self.later and not self.penalised:
            try:
                # The last pivot is the length of the residual, so no weights need solving for.
                return np.linalg.cholesky(system)[:, -1, -1] / self.rows**0.5
            except np.linalg.LinAlgError:
                pass
        weights = np.full((*sums.shape[:2], 1), -1.0)
        weights[:, :-1] = np.linalg.solve(system[:, :-1, :-1], system[:, :-1, -1:])
        squares = weights.mT @ (self.later(pack) if self.later else sums) @ weights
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
