"""Grey wolf optimisation (the GWO-ELM paper's Eq. 8-14), with the whole pack moved and scored at once."""

from collections.abc import Callable

import numpy as np

from landslide_cli.methods.series import Array

LEADERS = 3


def encircle(pack: Array, leaders: Array, swing: Array, convergence: Array, unit: float, reach: float) -> Array:
    """Each wolf's next position. By (leader, wolf, value), C of Eq. 10 is `swing * unit`, and mu of Eq. 11 is
    `convergence * unit * reach`; the factors are applied where the arrays are small.

    >>> encircle(np.zeros((1, 1)), np.array([[1.0], [2], [3]]), np.full((3, 1, 1), 2.0), np.ones((3, 1, 1)), 1, 0.25)
    array([[1.]])
    """
    distance = swing * (leaders * unit)[:, None]
    distance -= pack
    np.abs(distance, out=distance)
    distance *= convergence
    moved = distance[0] + distance[1]
    moved += distance[2]
    moved *= -unit * reach / LEADERS
    moved += (leaders[0] + leaders[1] + leaders[2]) / LEADERS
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

    `fitness` scores a (wolf, value) pack. The leaders are the best three of the pack and the best position so far.
    Remembering the other two as well stalls the search: it ends some 5% worse.
    """
    # The leaders sit ahead of the pack in one array, so that one sort finds the next leaders.
    places = np.zeros((LEADERS + wolves, size), np.float32)
    scores, curve = np.full(len(places), np.inf), np.empty(iterations + 1)
    leaders, pack = places[:LEADERS], places[LEADERS:]
    pack[:] = random.uniform(-bound, bound, pack.shape)
    swing, convergence = np.empty((2, LEADERS, wolves, size), np.float32)
    for iteration in range(iterations + 1):
        scores[LEADERS:] = fitness(pack)
        best = scores.argsort(kind="stable")[:LEADERS]
        leaders[:] = places.take(best, axis=0)
        curve[iteration] = scores[0] = scores[best[0]]
        if iteration == iterations:
            break
        # Drawing floats would take longer than the rest of the move, and sixteen bits place a wolf finely enough.
        raw = random.bit_generator.random_raw(swing.size // 2 + 1)
        swing.ravel()[:], convergence.ravel()[:] = raw.view(np.uint16)[: swing.size], raw.view(np.int16)[-swing.size :]
        moved = encircle(pack, leaders, swing, convergence, 2**-15, 2 * (1 - iteration / iterations))
        moved.clip(-bound, bound, out=pack)
    return leaders[0].astype(float), curve
