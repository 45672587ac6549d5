"""The choice of method for a rational system that is too large to hand straight to FLINT."""

import math
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from flint import fmpq, fmpz

from exactmix import budget
from exactmix.linalg.ratios import Ratios, over_one_denominator, times
from exactmix.linalg.solving.dense import solve_by_primes, solve_dense
from exactmix.linalg.solving.elimination import eliminate, elimination_order, inverse_diagonal
from exactmix.linalg.solving.integer_system import Array, IntegerSystem
from exactmix.linalg.solving.lifting import Stalled
from exactmix.linalg.solving.lifting_floats import lift_with_floats
from exactmix.linalg.solving.lifting_modular import lift_modulo_prime
from exactmix.linalg.solving.merging import merge_alike
from exactmix.linalg.sparse import SparseMatrix

Columns = Sequence[Sequence[fmpq]]

_BITS_ON_A_TREE = 600
_ALWAYS_FEW_BITS = 20_000
# Elimination takes a gcd for each entry that it changes, so it pays only on very thin systems.
_UPDATES_PER_STATE = 3
# Below this size, Python's share of each digit makes lifting modulo a prime lose to FLINT.
_LEAST_FOR_PRIME = 250
_LEAST_LAYER = 32
# Up to this size, most of an inverse comes sooner from many primes than from powers of one.
_MOST_FOR_PRIMES = 600
# From this order of dense core on, looking for symmetry costs less than factoring.
_LEAST_FOR_MERGING = 700


def solve_large(steps: SparseMatrix, sides: Columns) -> list[Sequence[fmpq]]:
    """Solve (D - N) x = c for each c, where `steps` is N / D by rows."""
    system = IntegerSystem(steps)
    if len(sides) <= 4 and system.dense_core > _LEAST_FOR_MERGING:
        smaller, right_sides, places = merge_alike(steps, _divided(sides, steps))
        if 2 * smaller.size < steps.size:
            cleared = [times(side, smaller.denominators) for side in right_sides]
            solutions = map(list, solve_large(smaller, cleared))
            return [[solution[k] for k in places] for solution in solutions]
    integers, scales = _cleared(sides)
    with suppress(Stalled):
        # On a bushy tree, the common denominator can be far longer than that of any entry.
        most_bits = _BITS_ON_A_TREE if _is_bushy_tree(system) else math.inf
        return _columns(*lift_with_floats(system, integers, most_bits), scales)
    solutions_if_thin = solve_thin(steps, sides, _UPDATES_PER_STATE)
    if solutions_if_thin is not None:
        return solutions_if_thin
    if steps.size <= min(3 * len(sides), _MOST_FOR_PRIMES):
        return _columns(*solve_by_primes(steps, integers), scales)
    layers = system.layers(_LEAST_LAYER)
    if _suits_a_prime(layers):
        with suppress(Stalled):
            return _columns(*lift_modulo_prime(system, layers, integers), scales)
    return solve_dense(steps, [list(side) for side in sides])


def solve_thin(steps: SparseMatrix, sides: Columns, updates: int) -> list[Sequence[fmpq]] | None:
    """Solve by elimination, or return None if that changes more entries per state than this."""
    order = _thin_order(steps, updates, len(sides))
    return None if order is None else eliminate(steps, _divided(sides, steps), False, order)


def thin_inverse_diagonal(steps: SparseMatrix) -> list[fmpq] | None:
    """Return the diagonal of the inverse of I - Q, if elimination beats a solve for each state."""
    order = _thin_order(steps, _UPDATES_PER_STATE + steps.size // 100, 4)
    return None if order is None else inverse_diagonal(steps, order)


def _thin_order(steps: SparseMatrix, updates: int, sides: int) -> list[int] | None:
    order = elimination_order(steps, updates * steps.size)
    if order and steps.size * sides * max(steps.denominators).bit_length() > _ALWAYS_FEW_BITS:
        entries, bits = steps.size * (sides + 2), _bits_along_a_path(steps)
        budget.require(
            f"eliminating {steps.size:,} unknowns",
            memory=entries * bits / 8,
            seconds=entries * (3e-6 + 3e-11 * bits**1.5),
        )
    return order


def _bits_along_a_path(steps: SparseMatrix) -> float:
    """Estimate an entry's length, from the denominators on the longest of the direct paths."""
    from scipy.sparse.csgraph import dijkstra

    lengths = steps.pattern.copy()
    lengths.data[:] = np.array(list(map(int.bit_length, steps.denominators)))[steps.arrays[0]]
    distances = dijkstra(lengths, directed=False, indices=0)
    return float(distances[np.isfinite(distances)].max())


def _divided(sides: Columns, steps: SparseMatrix) -> list[list[fmpq]]:
    """Turn each c of (D - N) x = c into the b of (I - Q) x = b."""
    divisors = [fmpq(value) for value in steps.denominators]
    return [[value / by for value, by in zip(side, divisors)] for side in sides]


def _suits_a_prime(layers: list[Array]) -> bool:
    """Say whether three blocks a layer are less work than the whole dense matrix."""
    size = sum(map(len, layers))
    return size > _LEAST_FOR_PRIME and 3 * sum(len(layer) ** 2 for layer in layers) < size**2


def _is_bushy_tree(system: IntegerSystem) -> bool:
    """Guess from the counts alone; a wrong guess only changes the method."""
    leaves = np.count_nonzero(np.diff(system.starts) <= 2)
    return len(system.entries) <= 3 * system.size and 8 * int(leaves) > system.size


def _cleared(sides: Columns) -> tuple[Array, list[fmpz]]:
    """Return the right sides as integer columns, and the denominator of each."""
    integers = np.zeros((len(sides[0]), len(sides)), object)
    scales = []
    for j, side in enumerate(sides):
        support: Sequence[int] = range(len(side))
        if not isinstance(side, Ratios):
            support = [i for i, value in enumerate(side) if value]
            side = [fmpq(side[i]) for i in support]
        numerators, denominator = over_one_denominator(side)
        integers[support, j] = np.array(list(map(int, numerators)), object)
        scales.append(denominator)
    return integers, scales


def _columns(
    numerators: list[list[fmpz]], denominator: fmpz, scales: list[fmpz]
) -> list[Sequence[fmpq]]:
    return [Ratios(column, denominator * scale) for column, scale in zip(numerators, scales)]
