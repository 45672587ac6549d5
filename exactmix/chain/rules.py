"""Listing the rows of a chain from a rule that gives each state's next step."""

import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

from flint import fmpq

from exactmix import budget
from exactmix.budget import costs
from exactmix.chain.matrices import read_entry
from exactmix.chain.space import State, StateSpace
from exactmix.chain.storage import Listed
from exactmix.chain.validation import check_stochastic, negative_entry
from exactmix.errors import InvalidInput, brief, require_kind
from exactmix.linalg.sparse import Row, SparseMatrix
from exactmix.numbers.kernel.functions import RationalFunction
from exactmix.numbers.public.reading import read_row
from exactmix.numbers.public.scalars import Scalar, show, sign

# Gives a mapping from next states to probabilities, or pairs, which add up.
Step = Callable[[Any], Any]
Key = Callable[[Any], Any]
_ZERO = fmpq(0)
# A key is tried on every state of a chain that has up to this many transitions.
_MOVES_TRIED = 50_000


def listing_memory(states: int, branching: int) -> int:
    """Estimate the bytes that it takes to list so many states with so many next states each."""
    return states * (400 + 160 * branching)


def move_seconds(probability: object) -> float:
    """Estimate the time to make and read one move of a rule. The sign of a formula takes long."""
    if isinstance(probability, RationalFunction):
        return 20 * costs.FORMULA
    bits = probability.height_bits() if isinstance(probability, fmpq) else 0
    return 3 * (costs.ENTRY + costs.gcd(bits))


def _size_of(state: State) -> int:
    return sys.getsizeof(state) + (sum(map(sys.getsizeof, state)) if type(state) is tuple else 0)


def next_states(step: Step, x: State, *, rates: bool = False) -> dict[State, Scalar | int]:
    """Return the non-zero probabilities, or rates, of one step from x."""
    moves = step(x)
    pairs = moves.items() if hasattr(moves, "items") else moves
    targets, given = [], []
    for move in pairs if hasattr(pairs, "__iter__") else [moves]:
        try:
            y, value = move
            hash(y)
        except (TypeError, ValueError):
            raise InvalidInput(
                f"step({brief(x)}) must map hashable next states to probabilities, "
                f"and it gave {brief(move)}"
            ) from None
        targets.append(y)
        given.append(value)
    if not rates and any(isinstance(value, float) for value in given):
        # One float may be what is left of 1. A fault is met again below, with its place.
        with suppress(InvalidInput):
            given = read_row(given)
    row: dict[State, Scalar | int] = {}
    for y, value in zip(targets, given):
        entry = value if type(value) is fmpq else read_entry(value, x, y, rates)
        is_positive = type(entry) is fmpq and entry > _ZERO
        if not is_positive and sign(entry) == -1:
            raise negative_entry(x, y, entry)
        if is_positive or entry != 0:
            row[y] = entry if (earlier := row.get(y)) is None else earlier + entry
    return row


def explore(
    starts: Iterable[State], step: Step, *, closed: bool, rates: bool = False
) -> tuple[StateSpace, list[Row]]:
    """List states breadth first from the starts, which if `closed` must be all that there are."""
    job = "listing this chain" if closed else "exploring this chain, which may be infinite,"
    require_kind(starts, Iterable, "states", "a collection")
    require_kind(step, Callable, "step", "a function from a state to {next state: probability}")
    most = budget.current_limits().states
    states = list(islice(starts, int(most) + 1) if most < sys.maxsize else starts)
    budget.require(job, states=len(states))
    index = dict(StateSpace.checked(states).index)
    if not states:
        raise InvalidInput("a chain needs at least one state")
    rows: list[Row] = []
    memory = checked_memory = 0
    seconds = 0.0
    for x in states:
        row = {}
        for y, entry in next_states(step, x, rates=rates).items():
            j = index.setdefault(y, len(states))
            if j == len(states):
                if closed:
                    raise InvalidInput(
                        f"a step from {brief(x)} leads to the unknown state {brief(y)}"
                    )
                states.append(y)
                # States that grow without end fill the memory long before their count is large.
                memory += _size_of(y)
            row[j] = entry
        rows.append(row)
        seconds += len(row) * move_seconds(entry) if row else 0
        memory += listing_memory(1, len(row))
        # So do probabilities that grow longer. One of them stands for the row.
        if row and isinstance(entry, fmpq):
            memory += len(row) * entry.height_bits()
        if len(states) > most or memory > checked_memory + 2**20:
            budget.require(job, states=len(states), memory=memory, seconds=seconds)
            checked_memory = memory
    return StateSpace(states), rows


class _LumpedRule:
    """The step of a key, taken from the first state that was seen to have it."""

    def __init__(self, step: Step, key: Key, rates: bool) -> None:
        self._step, self._key, self._rates = step, key, rates
        self.first: dict[State, State] = {}
        self.last: dict[State, State] = {}
        self.met: list[State] = []
        self.rows: dict[State, dict[State, Scalar | int]] = {}
        self._memory = 0

    def block(self, state: State) -> State:
        block = self._key(state)
        try:
            first = self.first.setdefault(block, state)
        except TypeError:
            raise InvalidInput(
                f"up_to({brief(state)}) must be hashable, as a tuple is: got {brief(block)}"
            ) from None
        if first is state:
            self._memory += 2 * _size_of(state)
        elif first != state:
            self.last[block] = state
            if len(self.met) < _MOVES_TRIED // 10:
                self.met.append(state)
        return block

    def row(self, block: State, moves: Mapping[State, Scalar | int]) -> dict[State, Scalar | int]:
        row: dict[State, Scalar | int] = {}
        for target, entry in zip(map(self.block, moves), moves.values()):
            row[target] = row[target] + entry if target in row else entry
        if self._rates:
            row.pop(block, None)
        return row

    def __call__(self, block: State) -> dict[State, Scalar | int]:
        budget.require("keeping a state for each key", memory=self._memory)
        moves = next_states(self._step, self.first[block], rates=self._rates)
        row = self.rows[block] = self.row(block, moves)
        return row

    def check(self, state: State) -> Iterable[State]:
        """Refuse the key if a state does not step as the first of its block. Return its moves."""
        block, moves = self.block(state), next_states(self._step, state, rates=self._rates)
        here, there = self.rows[block], self.row(block, moves)
        if here != there:
            target = next(y for y in here | there if here.get(y, 0) != there.get(y, 0))
            one, other = (show(row.get(target, _ZERO) + _ZERO) for row in (here, there))
            raise InvalidInput(
                f"up_to does not lump this chain: {brief(self.first[block])} and {brief(state)} "
                f"both have the key {brief(block)}, but they go to the key {brief(target)} with "
                f"{'rates' if self._rates else 'probabilities'} {one} and {other}",
                "Give a key that tells them apart",
            )
        return moves


def explore_from(
    start: State, step: Step, up_to: Key | None, *, rates: bool = False
) -> tuple[StateSpace, list[Row]]:
    """Explore the states that a start reaches, or with `up_to` only their keys.

    The key is then tried on the states nearest the start, on a second state of each block, and on
    a sample of the others that were met.
    """
    if up_to is None:
        return explore([start], step, closed=False, rates=rates)
    require_kind(step, Callable, "step", "a function from a state to {next state: probability}")
    require_kind(up_to, Callable, "up_to", "a function from a state to its key")
    near = [*StateSpace.checked([start]).states]
    rule = _LumpedRule(step, up_to, rates)
    found = explore([rule.block(start)], rule, closed=False, rates=rates)
    met, seen, work = list(rule.met), {start}, 0
    for state in near:
        if work > _MOVES_TRIED:
            break
        moves = list(rule.check(state))
        near += [y for y in moves if y not in seen]
        seen.update(moves)
        work += len(moves) + _size_of(state) // 1000
    else:
        return found
    stride = len(met) * len(moves) // (2 * _MOVES_TRIED) + 1
    for state in [*rule.last.values(), *met[::stride]]:
        rule.check(state)
    return found


def checked_steps(space: StateSpace, rows: list[Row]) -> Listed:
    """Check that the probabilities of an explored rule add up to 1."""
    return Listed(space, check_stochastic(SparseMatrix.from_rows(rows), space.states))


def list_steps(states: Iterable[State], step: Step) -> Listed:
    """List the probabilities of a rule on these states."""
    return checked_steps(*explore(states, step, closed=True))
