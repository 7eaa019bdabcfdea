"""Grey wolf optimisation (the GWO-ELM paper's Eq. 8-14), with the whole pack moved and scored at once."""

from collections.abc import Callable

import numpy as np

from landslide_cli.methods.series import Array

LEADERS = 3


def encircle(pack: Array, leaders: Array, swing: Array, convergence: Array) -> Array:
    """Each wolf's next position. `swing` is C of Eq. 10 and `convergence` is mu of Eq. 11, by (leader, wolf, value).

    >>> encircle(np.array([[0.0]]), np.array([[1.0], [2], [3]]), np.full((3, 1, 1), 2.0), np.full((3, 1, 1), 0.25))
    array([[1.]])
    """
    distance = swing * leaders[:, None]
    distance -= pack
    np.abs(distance, out=distance)
    distance *= convergence
    moved = np.add.reduce(leaders) - np.add.reduce(distance)
    moved *= 1 / LEADERS
    return moved


def hunt(
    fitness: Callable[[Array], Array],
    size: int,
    wolves: int,
    iterations: int,
    bound: float,
    random: np.random.Generator,
) -> tuple[Array, Array]:
    """The position within +/- `bound` with the lowest fitness, and the best fitness before and after each iteration.

    `fitness` scores a (wolf, value) pack. The leaders are the three best positions found so far.
    """
    # The leaders sit ahead of the pack in one array, so that one sort finds the next leaders.
    places = np.zeros((LEADERS + wolves, size), np.float32)
    scores, curve = np.full(len(places), np.inf), np.empty(iterations + 1)
    leaders, pack = places[:LEADERS], places[LEADERS:]
    pack[:] = random.uniform(-bound, bound, pack.shape)
    draws = np.empty((2, LEADERS, wolves, size), np.float32)
    swing, convergence = draws
    for iteration in range(iterations + 1):
        scores[LEADERS:] = fitness(pack)
        best = scores.argsort(kind="stable")[:LEADERS]
        leaders[:], scores[:LEADERS] = places[best], scores[best]
        curve[iteration] = scores[0]
        if iteration == iterations:
            break
        # Drawing floats would take longer than the rest of the move, and sixteen bits place a wolf finely enough.
        raw = random.bit_generator.random_raw(draws.size // 4 + 1)
        draws.reshape(-1)[:] = raw.view(np.int16)[: draws.size]
        swing *= 2**-15
        swing += 1
        convergence *= 2 * (1 - iteration / iterations) * 2**-15
        encircle(pack, leaders, swing, convergence).clip(-bound, bound, out=pack)
    return leaders[0].astype(float), curve
