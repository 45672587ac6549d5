"""New chains on the same states: mixtures, restarts, compositions and powers."""

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import pairwise
from typing import Any

from exactmix import budget
from exactmix.analyses.arguments import read_chains, read_positive, read_probability
from exactmix.analyses.building import on_one_clock, read_weighting, summed
from exactmix.analyses.long_run import stationary
from exactmix.budget import costs
from exactmix.chain.core import (
    Chain,
    assuming_positive,
    divisors_of,
    through_hub,
    with_matrix,
)
from exactmix.chain.kinds import Kind, require_discrete, same_kind, steps_of
from exactmix.errors import Advice, InvalidInput, brief
from exactmix.linalg.ratios import over_one_denominator
from exactmix.linalg.sparse import SparseMatrix
from exactmix.linalg.stepping import evolution
from exactmix.numbers.kernel.rationals import least_common_multiple
from exactmix.numbers.public.reading import read_count
from exactmix.numbers.public.scalars import NumberLike

__all__ = ["compose", "mixture", "power", "with_restarts"]

# A power is left to the dense routines once one product touches this share of all entries.
_DENSE_SHARE = 0.25
# With no more restarts than this, the whole matrix is the simpler to work with.
_MOST_JUMPS_LISTED = 100
_AT_ONCE = Advice("em.mixture(chains) makes the jumps of them all", "")
_AT_A_TIME = Advice("em.transition_matrix(chain, t) gives the probabilities at time t", "")


def on_first_order(chains: Sequence[Chain]) -> list[SparseMatrix]:
    """The transition matrices, all in the order of the first chain's states."""
    first = chains[0]
    matrices = []
    for chain in chains:
        if chain.states == first.states:
            matrices.append(chain.matrix)
            continue
        for state in (*first.states, *chain.states):
            if state not in first or state not in chain:
                raise InvalidInput(
                    f"the chains must have the same states, and one of them lacks {brief(state)}"
                )
        matrices.append(chain.matrix.restricted([chain.space.position(x) for x in first.states]))
    return matrices


def mixture(chains: Iterable[Kind], weights: Iterable[NumberLike] | None = None) -> Kind:
    """Return the chain that takes each step by one of these chains, picked anew each time.

    The pick is uniform, or in proportion to `weights`. The chains have the same states, and the
    result keeps the order and the labels of the first. In continuous time the rates are averaged.

    >>> turn = em.families.cycle(5, 1)
    >>> em.mixture([turn, em.time_reversal(turn)], ["p", "1-p"]) == em.families.cycle(5, "p")
    True
    """
    given = read_chains(chains)
    shares, total = read_weighting(weights, len(given))
    shares, rate = on_one_clock(given, shares)
    parts = [chain.steps for chain in given]
    terms = list(zip(shares, on_first_order(parts)))
    entries = sum(len(matrix.columns) for _, matrix in terms)
    bits = sum(max(matrix.denominators).bit_length() for _, matrix in terms)
    seconds = entries * (costs.ENTRY + 2 * costs.gcd(bits))
    budget.require("this mixture", seconds=seconds, memory=entries * (200 + bits / 4))
    rows = [
        summed((j, share * p) for share, matrix in terms for j, p in matrix.row(i))
        for i in range(parts[0].size)
    ]
    mixed = with_matrix(parts[0], SparseMatrix.from_rows(rows))
    return same_kind(given[0], assuming_positive(mixed, [*divisors_of(*parts), total]), rate)


def with_restarts(chain: Kind, probability: NumberLike, start: Any = None) -> Kind:
    """Return the chain that jumps to `start` with this probability, and otherwise steps as before.

    `start` is a state, a distribution or "uniform". By default it is the stationary distribution,
    which gives Pak's example. For PageRank, which also jumps from a dead end, see `pagerank`.
    For a `RateChain`, `probability` is per unit of time: the rate of restarts, which may exceed 1.

    >>> em.with_restarts(em.families.cycle(5), "1/3", start=0).step(2)
    {0: Fraction(1, 3), 1: Fraction(1, 3), 3: Fraction(1, 3)}
    """
    steps, rate = steps_of(chain), chain.rate
    if chain.is_continuous:
        extra = read_positive(probability, "the rate of restarts", or_zero=True)
        restart, rate = extra / (rate + extra), rate + extra
    else:
        restart = read_probability(probability, "probability")
    matrix, law = (
        steps.matrix,
        steps.space.distribution(stationary(chain) if start is None else start),
    )
    hub, stay = matrix.size, 1 - restart
    rows = [{j: stay * p for j, p in row.items()} | {hub: restart} for row in matrix.rows()]
    restarted = through_hub(steps, SparseMatrix.from_rows([*rows, law]))
    if hub * len(law) <= _MOST_JUMPS_LISTED:
        restarted = with_matrix(steps, restarted.matrix)
    return same_kind(chain, restarted, rate)


def _terms(first: SparseMatrix, second: SparseMatrix) -> int:
    """The number of multiplications in the product of two sparse matrices."""
    lengths = [end - start for start, end in pairwise(second.starts)]
    return sum(map(lengths.__getitem__, first.columns))


def _product(first: SparseMatrix, second: SparseMatrix) -> SparseMatrix:
    terms = _terms(first, second)
    left, right = (max(each.denominators).bit_length() for each in (first, second))
    # A row of the product has the denominators of all the rows that it adds up.
    common = least_common_multiple(second.denominators).bit_length()
    bits = left + min(common, right * len(first.columns) / first.size)
    entries = min(terms, first.size**2)
    each = 3 * costs.FRACTION * (1 + ((left + right) / 500) ** 1.75)
    budget.require(
        "this product of transition matrices",
        memory=entries * (150 + bits / 2),
        seconds=terms * (each + costs.multiplication(bits, left)) + 4 * entries * costs.gcd(bits),
    )
    if (
        first.is_rational
        and second.is_rational
        and terms > max(4, first.size // 50) * first.size**2
    ):
        dense = first.to_fmpq_mat() * second.to_fmpq_mat()
        return SparseMatrix.from_rows([dict(enumerate(row)) for row in dense.tolist()])
    later = [second.row(j) for j in range(second.size)]
    return SparseMatrix.from_rows(
        [
            summed((k, p * q) for j, p in first.row(i) for k, q in later[j])
            for i in range(first.size)
        ]
    )


def compose(chains: Iterable[Chain]) -> Chain:
    """Return the chain whose one step is a step of each of these chains in turn: P1 P2 ... Pk.

    The chains have the same states, and the result keeps the order and the labels of the first.

    >>> double = em.families.chung_diaconis_graham(7, steps=[0])
    >>> em.compose([double, em.families.cyclic_walk(7)]) == em.families.chung_diaconis_graham(7)
    True
    """
    parts = read_chains(chains)
    require_discrete(parts[0], "compose", "there are no steps to take in turn", _AT_ONCE)
    composed = with_matrix(parts[0], reduce(_product, on_first_order(parts)))
    return assuming_positive(composed, divisors_of(*parts))


def _sparse_power(matrix: SparseMatrix, t: int) -> SparseMatrix | None:
    """The power by repeated squaring, or None once it fills in."""
    result = SparseMatrix.from_rows([{i: 1} for i in range(matrix.size)])
    for bit in bin(t)[2:]:
        for factor in (result, matrix)[: 1 + int(bit)]:
            if len(result.columns) > _DENSE_SHARE * matrix.size**2 or (
                matrix.is_rational and _terms(result, factor) > 2 * matrix.size**2
            ):
                return None
            result = _product(result, factor)
    return result


def power(chain: Chain, t: int) -> Chain:
    """Return the chain P^t, whose one step is t steps of this one.

    >>> em.power(em.families.cycle(9), 2).step(0)
    {0: Fraction(1, 2), 2: Fraction(1, 4), 7: Fraction(1, 4)}
    """
    require_discrete(chain, "power", "there are no steps to take together", _AT_A_TIME)
    matrix, t = chain.matrix, read_count(t, "t")
    if matrix.is_rational:
        digits = t * (max(matrix.denominators) - 1).bit_length() * 3 // 10
        budget.require("an entry of this power", digits=digits)
    else:
        budget.require("an entry of this power", degree=t)
    result = _sparse_power(matrix, t)
    if result is None:
        rows: Sequence[Sequence[Any]] = evolution.power(matrix, t)
        positions = list(range(matrix.size))
        if matrix.is_rational:
            rows = [list(map(int, over_one_denominator(row)[0])) for row in rows]
        entries = [dict(zip(positions, row)) for row in rows]
        result = SparseMatrix.from_rows(entries, normalise=matrix.is_rational)
    return with_matrix(chain, result)
