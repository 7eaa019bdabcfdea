"""What is normal for a point: its noise at each scale, its steady rate and its earlier peaks.

These change slowly, so they are measured at checkpoints that many readings share. That keeps a replay linear.
"""

from functools import partial

import numpy as np

from landslide_cli.methods.series import Array, quantile_known, ratio
from landslide_cli.warning.track import Track, shared

NOISE_BLOCKS, LIFELONG_PLACES, STEADY_BLOCKS, PEAK_BLOCKS = 64, 32, 16, 384
# The 65th percentile of a normal error's size, in standard deviations.
NOISE_LEVEL, NOISE_SIZE = 0.65, 0.935


def slopes(days: Array, mm: Array) -> Array:
    return np.diff(mm, axis=1) / np.diff(days, axis=1)


def third_differences(days: Array, mm: Array) -> Array:
    """Their sizes, scaled to the error of one block. Neither speed nor steady acceleration enters them."""
    one, two, three = (days[:, lag:] - days[:, :-lag] for lag in (1, 2, 3))
    a, b, c, ab, bc = one[:, :-2], one[:, 1:-1], one[:, 2:], two[:, :-1], two[:, 1:]
    weights = (-1 / (a * ab * three), 1 / (a * b * bc), -1 / (ab * b * c), 1 / (three * bc * c))
    error = sum(weight * mm[:, k : k + three.shape[1]] for k, weight in enumerate(weights))
    return np.abs(error) / np.sqrt(sum(weight**2 for weight in weights))


def recent_noise(track: Track, width: int, nodes: Array) -> Array:
    blocks = int(np.clip(track.count[nodes].max() // width, 4, NOISE_BLOCKS))
    sizes = third_differences(*track.blocks(nodes, np.arange(blocks + 1) * width))
    return quantile_known(sizes, NOISE_LEVEL) / NOISE_SIZE


def lifelong_noise(track: Track, nodes: Array) -> Array:
    """Of single readings, from places spread over the whole record."""
    places = track.back(nodes[:, None], track.count[nodes, None] * np.arange(LIFELONG_PLACES) // LIFELONG_PLACES)
    sizes = third_differences(*track.blocks(places.ravel(), np.arange(5))).reshape(places.shape)
    return quantile_known(sizes, NOISE_LEVEL) / NOISE_SIZE


def noise_by_scale(track: Track, nodes: Array) -> Array:
    """By (node, scale): the error in mm of the mean of 1, 2, 4... readings. The newest reading has no say."""
    before = track.back(nodes, 1)
    count = track.count[before]
    noise = np.zeros((len(nodes), max(int(count.max(initial=0) + 1).bit_length() - 1, 1)))
    within_day = np.zeros(noise.shape, bool)
    for scale in range(noise.shape[1]):
        width = 2**scale
        samples = np.minimum(count // width, NOISE_BLOCKS) - 3
        measured = np.zeros(len(nodes))
        if (enough := samples >= (5 if scale else 1)).any():
            stride = width * np.where(count >= NOISE_BLOCKS * width, 8, 1)
            measured[enough] = shared(partial(recent_noise, track, width), track.back(before, count % stride)[enough])
            measured *= 1 + 2 / np.maximum(samples, 1)
        if scale:
            # White noise averages down by root two, and a random walk grows by as much.
            finer = noise[:, scale - 1]
            measured = np.where(enough, np.maximum(measured, finer / 2**0.5), 0.85 * finer)
            measured = np.where(samples < 12, np.minimum(measured, finer * 2**0.5), measured)
            span = track.days[nodes] - track.days[track.back(nodes, 12 * width)]
            within_day[:, scale] = (samples >= 12) & (span < 12 * 0.6)
        elif (long := count > NOISE_BLOCKS).any():
            # A stuck or filled-in stretch must not make the ordinary scatter after it look like movement.
            lifelong = shared(partial(lifelong_noise, track), checkpoint(track, before[long], 3))
            measured[long] = np.maximum(measured[long], 0.7 * lifelong)
        noise[:, scale] = measured
    # Over minutes the daily thermal cycle looks like smooth movement, so its size is a floor for finer scales.
    cycle = np.maximum.accumulate((noise * within_day)[:, ::-1], axis=1)[:, ::-1]
    # A coarse gauge shows no scatter at all while it rests.
    rests = (track.repeats[before] > 0.2 * count) & np.isfinite(track.resolution[before])
    floor = np.where(rests, 0.4 * track.resolution[before], 0) + 1e-9 + 1e-13 * np.abs(track.mm_sums[before])
    return np.maximum(np.maximum(noise, cycle), floor[:, None])


def noise_of(noise: Array, widths: Array) -> Array:
    """The error of blocks of any widths, by (node, block)."""
    scales = np.minimum(np.log2(np.maximum(widths, 1)).astype(int), noise.shape[1] - 1)
    return np.take_along_axis(noise, scales, axis=1)


def checkpoint(track: Track, nodes: Array, bits: int) -> Array:
    """The latest node whose count of readings has only so many significant bits."""
    count = track.count[nodes]
    return track.back(nodes, count % 2 ** np.maximum(np.frexp(count)[1] - bits, 0))


def steady_rates(track: Track, nodes: Array, noise: Array) -> tuple[Array, Array, Array]:
    """The speed that the point has kept to for half its time, the error of that, and a bound on its slowest."""

    def measure(marks: Array) -> Array:
        count = track.count[marks, None]
        edges = np.arange(STEADY_BLOCKS + 1) * np.maximum(count, STEADY_BLOCKS) // STEADY_BLOCKS
        days, mm = track.blocks(marks, edges)
        rates, spans = slopes(days, mm), np.nan_to_num(-np.diff(days, axis=1))
        # By time, not by readings: a slope is read more often once it worries people.
        order = np.argsort(rates, axis=1)
        passed = np.cumsum(np.take_along_axis(spans, order, axis=1), axis=1)
        ordered, each = np.take_along_axis(rates, order, axis=1), np.arange(len(marks))
        half = passed[:, -1:] / 2
        median = (
            ordered[each, (passed >= half * 0.9999).argmax(1)] + ordered[each, (passed >= half * 1.0001).argmax(1)]
        ) / 2
        lasting = np.abs(slopes(days[:, 1::2], mm[:, 1::2]))
        return np.column_stack([np.abs(median), passed[:, -1], np.fmin.reduce(lasting, axis=1)])

    marks = checkpoint(track, track.back(nodes, 1), 5)
    steady, span, slowest = np.nan_to_num(shared(measure, marks)).T
    blocks = np.clip(track.count[marks], 1, STEADY_BLOCKS)
    error = ratio(noise_of(noise, track.count[marks, None] // STEADY_BLOCKS)[:, 0] * np.sqrt(2 * blocks), span)
    return steady, error, np.minimum(slowest, steady) + 2 * error


def earlier_peak(track: Track, nodes: Array, widths: Array) -> Array:
    """The highest speed up to each node that lasted two blocks running, which no spike does."""

    def measure(width: int, marks: Array) -> Array:
        count = track.count[marks, None]
        size = np.maximum(width, -(-count // PEAK_BLOCKS))
        rates = slopes(*track.blocks(marks, np.arange(max((count // size).max(), 3) + 2) * size))
        lasting = np.minimum(np.abs(rates[:, 1:]), np.abs(rates[:, :-1])) * (rates[:, 1:] * rates[:, :-1] > 0)
        return np.fmax.reduce(lasting, axis=1, initial=0)

    marks, peak = checkpoint(track, nodes, 7), np.zeros(len(nodes))
    for width in np.unique(widths):
        peak[widths == width] = shared(partial(measure, width), marks[widths == width])
    return peak
