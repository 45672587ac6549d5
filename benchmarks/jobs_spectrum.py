"""The spectral gap to ten certain digits, and the bottleneck ratio."""

from fractions import Fraction
from functools import partial

from benchmarks.inputs import Weights, chain_of, small_world, weights_of
from benchmarks.job import Job, Run, Side

PLACES = 11


def lazy_small_world() -> Weights:
    return [{**row, i: len(row)} for i, row in enumerate(weights_of(small_world(400)))]


def our_gap(weights: Weights) -> Run:
    from exactmix import spectral_gap

    chain = chain_of(weights)
    # The gap is near 0.04, so these places hold ten digits.
    return lambda: int(spectral_gap(chain) * 10**PLACES)


def flint_gap(weights: Weights) -> Run:
    """Factor the characteristic polynomial, and confirm a float root by a change of sign."""
    import numpy as np
    from flint import fmpq, fmpq_mat

    matrix = fmpq_mat(len(weights), len(weights))
    for i, row in enumerate(weights):
        for j, weight in row.items():
            matrix[i, j] = fmpq(weight, sum(row.values()))
    second = np.sort(np.linalg.eigvals(np.array(matrix.tolist(), float)).real)[-2]
    digits = int((1 - second) * 10**PLACES)
    low, high = (1 - fmpq(digits + k, 10**PLACES) for k in (1, 0))

    def run() -> int | None:
        factors = matrix.charpoly().factor()[1]
        return digits if any(factor(low) * factor(high) < 0 for factor, _ in factors) else None

    return run


def small_world_weights(size: int) -> Weights:
    return weights_of(small_world(size))


def our_bottleneck(weights: Weights) -> Run:
    from exactmix import bottleneck_ratio

    chain = chain_of(weights)
    return lambda: bottleneck_ratio(chain)


def gray_code(weights: Weights) -> Run:
    """Visit every subset, changing one state at a time."""
    degrees = [sum(row.values()) for row in weights]
    edges, half = [list(row.items()) for row in weights], sum(degrees) // 2

    def run() -> Fraction:
        inside, cut, volume, best_cut, best_volume = [False] * len(edges), 0, 0, 1, 0
        for step in range(1, 2 ** len(edges)):
            i = (step & -step).bit_length() - 1
            entering = inside[i] = not inside[i]
            volume += degrees[i] if entering else -degrees[i]
            for j, weight in edges[i]:
                cut += -weight if inside[j] == entering else weight
            if volume <= half and cut * best_volume < best_cut * volume:
                best_cut, best_volume = cut, volume
        return Fraction(best_cut, best_volume)

    return run


JOBS = [
    Job(
        9,
        "spectral_gap to 10 digits, lazy small world, 400 vertices",
        lazy_small_world,
        our_gap,
        [Side("FLINT", flint_gap)],
        {"FLINT": 30},
    ),
    Job(
        11,
        "bottleneck_ratio, small world, 20 vertices",
        partial(small_world_weights, 20),
        our_bottleneck,
        [Side("Gray code", gray_code)],
        {"Gray code": 100},
    ),
    Job(
        11,
        "bottleneck_ratio, small world, 30 vertices",
        partial(small_world_weights, 30),
        our_bottleneck,
    ),
]
