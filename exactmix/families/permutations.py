"""The Metropolis chain on the symmetric group, for the Cayley distance."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction

from flint import fmpq, fmpz

from exactmix import budget
from exactmix.analyses.building import chain_of_moves
from exactmix.analyses.parameters import read_list, read_positive, require_listing
from exactmix.chain.core import Chain
from exactmix.errors import InvalidInput, brief
from exactmix.numbers.reading import read_count
from exactmix.numbers.scalars import Scalar, sign

__all__ = ["cycle_type_metropolis", "permutation_metropolis"]

Ints = tuple[int, ...]
_SPLIT, _MERGE = 0, 1


def _transposition_chances(n: int, theta: object) -> tuple[Scalar, Scalar]:
    """The chance to propose and accept a given transposition that splits a cycle, or merges two."""
    ratio = read_positive(theta, "theta")
    proposal = fmpq(1, max(math.comb(n, 2), 1))
    if sign(ratio - 1) == 1:
        return proposal / ratio, proposal
    return proposal, proposal * ratio


def _cycle_of_each_point(permutation: Sequence[int]) -> list[int]:
    cycles = [-1] * len(permutation)
    for first in range(len(permutation)):
        point = first
        while cycles[point] < 0:
            cycles[point] = first
            point = permutation[point]
    return cycles


def permutation_metropolis(
    n: int, theta: object = Fraction(1, 2), center: Sequence[int] | None = None
) -> Chain:
    """The Metropolis chain on permutations of 0..n-1 for weights theta^(distance to `center`).

    It proposes to swap a uniform pair of distinct places. The distance is Cayley's, the least
    number of swaps, and `center` is the identity unless given. A symbolic theta stands for a
    value of at most 1.

    >>> print(em.stationary(em.families.permutation_metropolis(3))[0, 1, 2])
    1/3
    """
    n = read_count(n, "n", 1)
    job = "listing the permutations"
    budget.require(job, digits=n * n.bit_length() // 4)
    require_listing(job, math.factorial(n), math.comb(n, 2), n)
    chances = _transposition_chances(n, theta)
    centre = list(range(n)) if center is None else read_list(center, "center")
    if len(centre) != n or any(value not in centre for value in range(n)):
        raise InvalidInput(f"center must be a permutation of 0..{n - 1}: got {brief(center)}")
    inverse = [centre.index(value) for value in range(n)]
    pairs = list(itertools.combinations(range(n), 2))

    def moves(state: Ints) -> Iterator[tuple[Ints, int]]:
        cycles = _cycle_of_each_point([inverse[value] for value in state])
        for i, j in pairs:
            swapped = list(state)
            swapped[i], swapped[j] = state[j], state[i]
            yield tuple(swapped), _SPLIT if cycles[i] == cycles[j] else _MERGE

    return chain_of_moves(tuple(itertools.permutations(range(n))), moves, chances.__getitem__)


def _partitions(n: int, largest: int) -> Iterator[Ints]:
    if n == 0:
        yield ()
    for first in range(1, min(n, largest) + 1):
        for rest in _partitions(n - first, first):
            yield (first, *rest)


def cycle_type_metropolis(n: int, theta: object = Fraction(1, 2)) -> Chain:
    """The cycle type of `permutation_metropolis(n, theta)`, which is a Markov chain itself.

    A state lists the cycle lengths in falling order. From the identity's type (1, ..., 1), every
    distance to stationarity equals that of the chain on all n! permutations.

    >>> print(em.families.cycle_type_metropolis(4)[(2, 1, 1), (3, 1)])
    1/3
    """
    n = read_count(n, "n", 1)
    job = "listing the cycle types"
    budget.require(job, states=n)
    require_listing(job, int(fmpz(n).partitions_p()), n, n)
    chances = _transposition_chances(n, theta)

    def replaced(state: Ints, old: Ints, new: Ints) -> Ints:
        lengths = [*state, *new]
        for length in old:
            lengths.remove(length)
        return tuple(sorted(lengths, reverse=True))

    def moves(state: Ints) -> Iterator[tuple[Ints, tuple[int, int]]]:
        counts = Counter(state)
        for a, count in counts.items():
            for part in range(1, a // 2 + 1):
                ways = count * (part if 2 * part == a else a)
                yield replaced(state, (a,), (part, a - part)), (_SPLIT, ways)
        for a, b in itertools.combinations_with_replacement(counts, 2):
            if pairs := math.comb(counts[a], 2) if a == b else counts[a] * counts[b]:
                yield replaced(state, (a, b), (a + b,)), (_MERGE, pairs * a * b)

    return chain_of_moves(tuple(_partitions(n, n)), moves, lambda kind: chances[kind[0]] * kind[1])
