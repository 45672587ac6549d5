"""The chain that best explains observed sequences of states."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Literal

from flint import fmpq

from exactmix import budget
from exactmix.analyses.arguments import read_positive, require_hashable
from exactmix.analyses.trajectories.probabilities import read_path
from exactmix.budget import costs
from exactmix.chain.core import Chain
from exactmix.chain.rates import RateChain, uniformise
from exactmix.chain.results import Matrix
from exactmix.chain.space import StateSpace
from exactmix.errors import InvalidInput, Undefined, brief
from exactmix.linalg.sparse import Row, SparseMatrix
from exactmix.numbers.public.classes import Real
from exactmix.numbers.public.reading import read_rational
from exactmix.numbers.public.scalars import NumberLike, show

__all__ = ["maximum_likelihood_chain", "transition_counts"]


def transition_counts(*sequences: Any, states: Any = None) -> Matrix:
    """Return how often each state directly follows each other within the sequences.

    >>> counts = em.transition_counts("abba", "ab")
    >>> counts["a", "b"], counts["a", "a"]
    (Fraction(2, 1), Fraction(0, 1))
    """
    space, rows = _count(sequences, states)
    cells = len(space) ** 2
    budget.require("a full table of counts", seconds=cells * costs.LOOP, memory=8 * cells)
    return Matrix(space, space, [[row[j] for j in range(len(space))] for row in rows])


def maximum_likelihood_chain(
    *sequences: Any,
    states: Any = None,
    dead_ends: Literal["absorb", "drop"] | None = None,
    pseudocount: NumberLike = 0,
    rates: bool = False,
) -> Chain | RateChain:
    """Return the chain under which the sequences, given their first states, are most likely.

    P(x, y) is the share of the steps from x that went to y, after `pseudocount` is added to every
    count. States come in the order of `states`, or else of first appearance. The data say nothing
    about a state that is never left: `dead_ends` makes it absorbing or drops it.

    With `rates`, a sequence holds pairs of a rational time and the state entered then, and may end
    by naming its last state again at the time when watching stopped. The result is the `RateChain`
    whose rate from x to y is the number of those jumps over the time spent at x.

    >>> em.maximum_likelihood_chain("aabbba")["b", "b"]
    Fraction(2, 3)
    >>> em.maximum_likelihood_chain("ababc", dead_ends="drop").states
    ('a', 'b')
    >>> log = [(0, "up"), (8, "down"), (9, "up"), (11, "up")]
    >>> em.maximum_likelihood_chain(log, rates=True)["up", "down"]
    Fraction(1, 10)
    """
    if dead_ends not in ("absorb", "drop", None):
        raise InvalidInput(f'dead_ends must be "absorb" or "drop", not {brief(dead_ends)}')
    extra = read_positive(pseudocount, "pseudocount", or_zero=True)
    if rates:
        if extra != 0 or dead_ends == "drop":
            raise InvalidInput('with rates there is no pseudocount and no dead_ends="drop"')
        return _likeliest_rates(sequences, states, dead_ends == "absorb")
    space, counts = _count(sequences, states)
    rows: Sequence[dict[int, Any]] = counts
    if extra != 0:
        budget.require("a dense chain", memory=200 * len(space) ** 2)
        rows = [{j: row[j] + extra for j in range(len(space))} for row in counts]
    elif dead_ends == "absorb":
        rows = [row or {i: 1} for i, row in enumerate(counts)]
    elif dead_ends == "drop":
        space, rows = _without_dead_ends(space, counts)
    for state, row in zip(space.states, rows):
        if not row:
            raise Undefined(
                f"the state {brief(state)} is seen only last, or never, so the data say nothing "
                'about its next step. Pass dead_ends="absorb" to make it absorbing, '
                'dead_ends="drop" to leave it out, or a pseudocount to add to every count'
            )
    return Chain.assemble(space, SparseMatrix.from_rows(rows, normalise=True))


def _likeliest_rates(sequences: Sequence[Any], states: Any, absorbs: bool) -> RateChain:
    logs = [read_path(sequence, "a sequence") for sequence in sequences]
    for event in (event for log in logs for event in log):
        if not isinstance(event, tuple | list) or len(event) != 2:
            raise InvalidInput(f"with rates, each item is a pair (time, state), not {brief(event)}")
    space, counts = _count([[state for _, state in log] for log in logs], states)
    stays = [fmpq()] * len(counts)
    for log in logs:
        for (start, x), (end, _) in pairwise((_read_time(t), x) for t, x in log):
            if end < start:
                raise InvalidInput(f"the times must rise, and {show(end)} follows {show(start)}")
            stays[space.position(x)] += end - start
    rows: list[Row] = []
    for i, (row, state, held) in enumerate(zip(counts, space.states, stays)):
        jumps = {j: count for j, count in row.items() if j != i}
        if held == 0 and (jumps or not absorbs):
            raise Undefined(
                f"no time is spent at {brief(state)} in these data, so they do not give its rates",
                *([] if jumps else ['Pass dead_ends="absorb" to make it absorbing']),
            )
        rows.append({j: count / held for j, count in jumps.items()})
    return RateChain.assemble(*uniformise(space, rows))


def _read_time(given: Any) -> fmpq:
    if isinstance(given, Real):
        raise InvalidInput(
            f"a time must be rational, and {brief(given)} is not", "Give it as round(t, 9)"
        )
    return read_rational(given, "a time")


def _count(sequences: Sequence[Any], states: Any) -> tuple[StateSpace, list[Counter[int]]]:
    paths = [read_path(sequence, "a sequence") for sequence in sequences]
    try:
        seen = dict.fromkeys(state for path in paths for state in path)
    except TypeError:
        for path in paths:
            for state in path:
                require_hashable(state, "a state (pass several sequences as separate arguments)")
        raise
    if not seen:
        raise InvalidInput("there are no observations")
    if any(isinstance(state, float) and state != state for state in seen):
        raise InvalidInput("a sequence holds nan; split it at the gap and pass both parts")
    space = StateSpace(seen) if states is None else StateSpace.checked(states)
    position = {state: space.position(state) for state in seen}
    rows: list[Counter[int]] = [Counter() for _ in space.states]
    for path in paths:
        for (x, y), count in Counter(pairwise(path)).items():
            rows[position[x]][position[y]] += count
    return space, rows


def _without_dead_ends(
    space: StateSpace, rows: list[Counter[int]]
) -> tuple[StateSpace, list[dict[int, int]]]:
    """Remove the states that are never left, and in turn those that led only to them."""
    sources: list[list[int]] = [[] for _ in rows]
    for i, row in enumerate(rows):
        for j in row:
            sources[j].append(i)
    dead = [i for i, row in enumerate(rows) if not row]
    for j in dead:
        for i in sources[j]:
            del rows[i][j]
            if not rows[i]:
                dead.append(i)
    place = {old: new for new, old in enumerate(i for i, row in enumerate(rows) if row)}
    if not place:
        raise Undefined('every state is a dead end in these data; pass dead_ends="absorb"')
    kept = [{place[j]: count for j, count in rows[i].items()} for i in place]
    return StateSpace(space.states[i] for i in place), kept
