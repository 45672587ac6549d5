"""The choice of method for a rational system that is too large to hand straight to FLINT."""

import math
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from flint import fmpq, fmpz

from exactmix.linalg.dense_solver import solve_dense
from exactmix.linalg.elimination import eliminate, elimination_order
from exactmix.linalg.integer_system import Array, IntegerSystem
from exactmix.linalg.lifting import Stalled
from exactmix.linalg.lifting_floats import lift_with_floats
from exactmix.linalg.lifting_modular import lift_modulo_prime
from exactmix.linalg.ratios import Ratios, over_one_denominator
from exactmix.linalg.sparse import SparseMatrix

_BITS_ON_A_TREE = 600
# Elimination takes a gcd for each entry that it changes, so it pays only on very thin systems.
_UPDATES_PER_STATE = 3
_LEAST_LAYER = 32


def solve_large(steps: SparseMatrix, sides: Sequence[Sequence[fmpq]]) -> list[Sequence[fmpq]]:
    """Solve (D - N) x = c for each c, where `steps` is N / D by rows."""
    system = IntegerSystem(steps)
    integers, scales = _cleared(sides)
    with suppress(Stalled):
        # On a bushy tree, the common denominator can be far longer than that of any entry.
        most_bits = _BITS_ON_A_TREE if _is_bushy_tree(system) else math.inf
        return _columns(*lift_with_floats(system, integers, most_bits), scales)
    order = elimination_order(steps, _UPDATES_PER_STATE * steps.size)
    if order is not None:
        divisors = [fmpq(value) for value in steps.denominators]
        right_sides = [[value / by for value, by in zip(side, divisors)] for side in sides]
        return eliminate(steps, right_sides, False, order)
    layers = system.layers(_LEAST_LAYER)
    if 3 * sum(len(layer) ** 2 for layer in layers) < steps.size**2:
        with suppress(Stalled):
            return _columns(*lift_modulo_prime(system, layers, integers), scales)
    return solve_dense(steps, [list(side) for side in sides])


def _is_bushy_tree(system: IntegerSystem) -> bool:
    """Guess from the counts alone; a wrong guess only changes the method."""
    leaves = np.count_nonzero(np.diff(system.starts) <= 2)
    return len(system.entries) <= 3 * system.size and 8 * int(leaves) > system.size


def _cleared(sides: Sequence[Sequence[fmpq]]) -> tuple[Array, list[fmpz]]:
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


def _columns(numerators: list[fmpz], denominator: fmpz, scales: list[fmpz]) -> list[Sequence[fmpq]]:
    width = len(scales)
    return [Ratios(numerators[j::width], denominator * scale) for j, scale in enumerate(scales)]
