"""The mixing time and the exact distance of a lazy walk, from the worst start."""

from fractions import Fraction
from math import lcm
from typing import Any

from benchmarks.inputs import Weights, chain_of, small_world, weights_of
from benchmarks.job import Job, Run, Side


def lazy_small_world() -> tuple[Weights, int]:
    """Return the weights, and the mixing time at which the exact peer takes its one power."""
    rows = weights_of(small_world(400))
    weights = [{**row, i: len(row)} for i, row in enumerate(rows)]
    return weights, float_bisection((weights, 0))()


def our_mixing_time(given: tuple[Weights, int]) -> Run:
    from exactmix import mixing_time

    chain = chain_of(given[0])
    return lambda: mixing_time(chain)


def our_distance(given: tuple[Weights, int]) -> Run:
    from exactmix import distance

    chain = chain_of(given[0])
    return lambda: distance(chain, given[1])


def float_bisection(given: tuple[Weights, int]) -> Run:
    import numpy as np

    weights = np.zeros((len(given[0]),) * 2)
    for i, row in enumerate(given[0]):
        weights[i, list(row)] = list(row.values())
    totals = weights.sum(axis=1)
    matrix, pi = weights / totals[:, None], totals / totals.sum()

    def is_mixed(power: Any) -> bool:
        return bool(np.abs(power - pi).sum(axis=1).max() / 2 <= 0.25)

    def run() -> int:
        squares = [matrix]
        while not is_mixed(squares[-1]):
            squares.append(squares[-1] @ squares[-1])
        t, power = 2 ** (len(squares) - 2), squares[-2]
        for level in reversed(range(len(squares) - 2)):
            later = power @ squares[level]
            if not is_mixed(later):
                t, power = t + 2**level, later
        return t + 1

    return run


def flint_power(given: tuple[Weights, int], measured: bool = False) -> Run:
    from flint import fmpz_mat

    weights, t = given
    totals = [sum(row.values()) for row in weights]
    common, volume = lcm(*totals), sum(totals)
    matrix = fmpz_mat(len(weights), len(weights))
    for i, row in enumerate(weights):
        for j, weight in row.items():
            matrix[i, j] = weight * common // totals[i]

    def run() -> Any:
        power = matrix**t
        if not measured:
            return None
        pi = [total * common**t for total in totals]
        worst = max(sum(abs(x * volume - y) for x, y in zip(row, pi)) for row in power.tolist())
        return Fraction(int(worst), 2 * volume * common**t)

    return run


def flint_distance(given: tuple[Weights, int]) -> Run:
    return flint_power(given, measured=True)


JOBS = [
    Job(
        7,
        "mixing_time, lazy walk on a 400-vertex small-world graph",
        lazy_small_world,
        our_mixing_time,
        [Side("FLINT power", flint_power, compared=False), Side("float64", float_bisection)],
        {"FLINT power": 20, "float64": 0.5},
    ),
    Job(
        8,
        "exact distance of that walk at its mixing time",
        lazy_small_world,
        our_distance,
        [Side("FLINT power", flint_power, compared=False), Side("FLINT distance", flint_distance)],
        {"FLINT power": 15},
    ),
]
