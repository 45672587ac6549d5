"""Markovian couplings: chains on pairs of states in which each copy, alone, is the given chain."""

import random
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import product
from typing import Any

from flint import fmpq

from exactmix import budget
from exactmix.analyses.arguments import read_list
from exactmix.analyses.building import summed, with_value
from exactmix.analyses.coupling.transport import Law, maximal_overlap
from exactmix.chain.base import MarkovChain
from exactmix.chain.core import Chain, require_chain
from exactmix.chain.kinds import Kind, same_kind, steps_of
from exactmix.chain.rates import uniformise
from exactmix.chain.rules import explore, move_seconds, next_states
from exactmix.chain.space import State
from exactmix.errors import Advice, InvalidInput, Undefined, brief
from exactmix.linalg.sparse import SparseMatrix
from exactmix.numbers.public.scalars import Scalar, show, sign

__all__ = [
    "alternating_coupling",
    "greedy_coupling",
    "independent_coupling",
    "markovian_coupling",
    "single_site_coupling",
]

Pair = tuple[State, State]
Moves = Iterable[tuple[Pair, Any]]

_SAMPLED_ROWS = 24


def markovian_coupling(chain: Kind, step: Any, *, pairs: Any = None) -> Kind:
    """Return the chain on pairs that moves from (x, y) by `step(x, y)`, a mapping `{(x', y'): p}`.

    Each copy must move as `chain` does, or the error names the pair where it does not. Copies that
    have met move together, so `step` is never asked about (x, x). It may also give (pair, p)
    items, which add up, or be a chain on pairs. `pairs` keeps only what those pairs can reach.
    For a `RateChain`, `step` gives the rates at which one copy jumps, or both do.

    >>> def mirror(x, y):
    ...     return [(((x + d) % 5, (y - d) % 5), "1/2") for d in (1, -1)]
    >>> coupling = em.markovian_coupling(em.families.cycle(5), mirror)
    >>> coupling[(0, 2), (1, 1)], em.coupling_time(coupling)
    (Fraction(1, 2), Fraction(6, 1))
    """
    rows, are_rates = moves_by_state(chain), chain.is_continuous
    if not callable(step) and not isinstance(step, type(chain)):
        raise InvalidInput(f"step must be a function of x and y, not {brief(step)}")
    given = (lambda pair: step(*pair)) if callable(step) else moves_by_state(step)

    def checked(pair: Pair) -> Moves:
        x, y = pair
        if x == y:
            return (((z, z), p) for z, p in rows(x).items())
        moves = next_states(given, pair, rates=are_rates)
        check_marginals(pair, moves, (rows(x), rows(y)), are_rates)
        return (move for move in moves.items() if move[0] != pair or not are_rates)

    starts = _all_pairs(chain, checked) if pairs is None else _read_pairs(chain, pairs)
    space, listed = explore(starts, checked, closed=pairs is None, rates=are_rates)
    if are_rates:
        return same_kind(chain, *uniformise(space, listed))
    return same_kind(chain, Chain.assemble(space, SparseMatrix.from_rows(listed)))


def moves_by_state(chain: MarkovChain) -> Callable[[State], Law]:
    """Return `rows_by_state`, or in continuous time the same for the rates of the jumps."""
    rows = rows_by_state(steps_of(chain))
    if not chain.is_continuous:
        return rows
    return cache(lambda x: {y: p * chain.rate for y, p in rows(x).items() if y != x})


def rows_by_state(chain: Chain) -> Callable[[State], Law]:
    """Return a function from a state to the non-zero probabilities of its next step."""
    space, matrix = require_chain(chain).space, chain.matrix
    return cache(lambda x: {space.states[j]: p for j, p in matrix.row(space.position(x))})


def is_pair(value: Any) -> bool:
    """Say whether a value can be a state of a coupling."""
    return isinstance(value, tuple) and len(value) == 2


def _all_pairs(chain: MarkovChain, step: Callable[[Pair], Moves]) -> list[Pair]:
    """Every pair, unless a fixed sample of the rows shows that there would be too many entries."""
    job, count = "a coupling on every pair of states", chain.size**2
    hint = Advice(
        "To list only what some pairs can reach, pass pairs=[(x, y), ...]",
        "To list only what some pairs can reach, add pairs=[(x,y),...]",
    )
    budget.require(job, states=count, hint=hint)
    pairs = list(product(chain.states, repeat=2))
    if count > 20 * _SAMPLED_ROWS:
        memory, seconds, scale = 0.0, 0.0, count / _SAMPLED_ROWS
        for pair in random.Random(0).sample(pairs, _SAMPLED_ROWS):
            inner = [0.0]
            with budget.observed_estimates(inner.append):
                moves = list(step(pair))
            seconds += scale * max(inner)
            for _, p in moves:
                memory += scale * (160 + (p.height_bits() if type(p) is fmpq else 0))
                seconds += scale * 2 * move_seconds(p)
            budget.require(job, memory=memory, seconds=seconds, hint=hint)
    return pairs


def _read_pairs(chain: MarkovChain, pairs: Any) -> list[Pair]:
    listed = read_list(pairs, "pairs")
    for pair in listed:
        if not is_pair(pair):
            raise InvalidInput(f"pairs must be a list such as [(x, y)], and it has {brief(pair)}")
        for state in pair:
            chain.require_state(state)
    return list(dict.fromkeys(listed))


def check_marginals(
    pair: Pair, moves: Mapping[Any, Any], wanted: tuple[Law, Law], are_rates: bool = False
) -> None:
    """Refuse a step from a pair unless each copy moves by its own law, or at its own rates."""
    for move in moves:
        if not is_pair(move):
            raise InvalidInput(f"the step from {brief(pair)} leads to {brief(move)}, not to a pair")
    for side, name in enumerate(("first", "second")):
        marginal = summed((move[side], p) for move, p in moves.items())
        if are_rates:
            marginal.pop(pair[side], None)
        if marginal == wanted[side]:
            continue
        for state in {**marginal, **wanted[side]}:
            if marginal.get(state, 0) != wanted[side].get(state, 0):
                how = "at the rate" if are_rates else "with probability"
                raise InvalidInput(
                    f"this is not a coupling: from the pair {brief(pair)}, the {name} copy moves "
                    f"to {brief(state)} {how} {show(marginal.get(state, 0))}, and the "
                    f"chain does so {how} {show(wanted[side].get(state, 0))}"
                )


def independent_coupling(chain: Kind, *, pairs: Any = None) -> Kind:
    """Return the coupling in which the copies move independently until they meet.

    >>> em.coupling_time(em.independent_coupling(em.families.cycle(3)))
    Fraction(4, 1)
    """
    rows = moves_by_state(chain)

    def step(x: State, y: State) -> Moves:
        if chain.is_continuous:
            return _one_copy(rows, x, y)
        return (((a, b), p * q) for a, p in rows(x).items() for b, q in rows(y).items())

    return markovian_coupling(chain, step, pairs=pairs)


def greedy_coupling(chain: Chain, *, pairs: Any = None) -> Chain:
    """Return the coupling that makes meeting at the next step as likely as it can be.

    Each step is the `optimal_coupling` of the two rows. That need not be the fastest overall.

    >>> em.coupling_time(em.greedy_coupling(em.families.cycle(3)))
    Fraction(2, 1)
    """
    rows = rows_by_state(chain)
    return markovian_coupling(chain, lambda x, y: maximal_overlap(rows(x), rows(y)), pairs=pairs)


def alternating_coupling(chain: Chain, *, pairs: Any = None) -> Chain:
    """Return the coupling of a lazy chain in which a fair coin picks the one copy that may move.

    The copies never jump over each other, as in *Markov Chains and Mixing Times*, Section 5.3.1.

    >>> em.coupling_time(em.alternating_coupling(em.lazy(em.families.cycle(7))), (0, 3))
    Fraction(12, 1)
    """
    rows = rows_by_state(chain)
    for x in chain.states:
        if sign(2 * rows(x).get(x, fmpq()) - 1) == -1:
            raise Undefined(
                f"moving one copy at a time needs a lazy chain, and {brief(x)} holds with "
                "probability below 1/2; use em.lazy(chain)"
            )
    return markovian_coupling(chain, lambda x, y: one_at_a_time(rows, x, y), pairs=pairs)


def one_at_a_time(rows: Callable[[State], Law], x: State, y: State) -> Moves:
    """Return the moves in which each copy of a lazy chain leaves only while the other holds."""
    yield from _one_copy(rows, x, y)
    yield (x, y), rows(x).get(x, 0) + rows(y).get(y, 0) - 1


def _one_copy(rows: Callable[[State], Law], x: State, y: State) -> Moves:
    yield from (((a, y), p) for a, p in rows(x).items() if a != x)
    yield from (((x, b), q) for b, q in rows(y).items() if b != y)


def single_site_coupling(chain: Chain, *, pairs: Any = None) -> Chain:
    """Return the coupling that updates one site in both copies, to equal values when it can.

    States are tuples, and a step changes at most one uniformly chosen coordinate, as Glauber
    dynamics does. With two values to a site this is the coupling by one shared uniform number.

    >>> em.coupling_time(em.single_site_coupling(em.lazy(em.families.hypercube(3))))
    Fraction(11, 2)
    """
    rows = rows_by_state(chain)
    first = chain.states[0]
    if not all(isinstance(x, tuple) and len(x) == len(first) for x in chain.states):
        raise Undefined("updating single sites needs states that are tuples of one length")
    updates = cache(lambda x: _site_updates(x, rows(x)))

    def step(x: State, y: State) -> Iterator[tuple[Pair, Scalar]]:
        for site, laws in enumerate(zip(updates(x), updates(y))):
            for (a, b), p in maximal_overlap(*laws).items():
                yield (with_value(x, site, a), with_value(y, site, b)), p

    return markovian_coupling(chain, step, pairs=pairs)


def _site_updates(x: tuple[Any, ...], row: Law) -> list[dict[Any, Scalar]]:
    """For each site, the chance that it is chosen and takes each value."""
    laws: list[dict[Any, Scalar]] = [{value: fmpq(1, len(x))} for value in x]
    for y, probability in row.items():
        changed = [site for site, value in enumerate(x) if y[site] != value]
        for site in changed:
            laws[site][y[site]] = probability
            laws[site][x[site]] -= probability
            if len(changed) > 1 or sign(laws[site][x[site]]) == -1:
                raise Undefined(
                    f"the step from {brief(x)} is not an update of one uniformly chosen site"
                )
    return laws
