"""Chains in continuous time, given by their rates."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from flint import fmpq

from exactmix.chain.base import Labels, MarkovChain
from exactmix.chain.core import Chain, assuming_positive, divisors_of, require_chain, weighted_walk
from exactmix.chain.graphs import read_conductances
from exactmix.chain.matrices import read_rows
from exactmix.chain.results import split_pair
from exactmix.chain.rules import Key, Step, explore_from
from exactmix.chain.space import State, StateSpace
from exactmix.chain.substitution import Substitution
from exactmix.errors import Advice, InvalidInput, brief
from exactmix.linalg.sparse import Row, SparseMatrix
from exactmix.numbers.public.inequalities import is_negative
from exactmix.numbers.public.ordering import largest
from exactmix.numbers.public.scalars import Number, Scalar, export, show, sign
from exactmix.once import once

__all__ = ["RateChain", "continuous_time", "jump_chain"]


class RateChain(MarkovChain):
    """A finite Markov chain in continuous time, with exact rates. It never changes.

    `rates` takes the forms that `Chain` does. The entry from x to another state y is the rate of
    jumping there. A diagonal entry is minus the sum of the rest of its row, or else 0 or left out.
    With `absorbing`, a state may have no row.

    >>> machine = em.RateChain({"up": {"down": "1/10"}, "down": {"up": 2}})
    >>> machine["up", "up"], em.stationary(machine)["up"], em.hitting_time(machine, "up", "down")
    (Fraction(-1, 10), Fraction(20, 21), Fraction(10, 1))
    """

    is_continuous = True

    def __init__(self, rates: Any, states: Any = None, *, absorbing: bool = False) -> None:
        self._take(*uniformise(*read_rows(rates, states, weight=True, absorbing=absorbing)))

    def _take(self, steps: Chain, rate: Scalar) -> None:
        self._steps, self._rate = steps, rate
        self._storage, self._labels = steps._storage, steps._labels

    @staticmethod
    def assemble(steps: Chain, rate: Scalar) -> RateChain:
        """Wrap the chain that takes these steps at the times of a Poisson process."""
        chain = object.__new__(RateChain)
        chain._take(steps, rate)
        return chain

    @staticmethod
    def from_graph(graph: Any, weight: str | None = "weight") -> RateChain:
        """Build the walk that crosses each edge of a networkx graph at the rate of its weight.

        A missing weight is 1, parallel edges add up, and a loop is dropped.

        >>> em.RateChain.from_graph(nx.star_graph(3))[0, 0]
        Fraction(-3, 1)
        """
        return _of_jumps(*read_conductances(graph, weight))

    @staticmethod
    def from_rule(start: State, step: Step, *, up_to: Key | None = None) -> RateChain:
        """Build the chain on the states reachable from `start`; `step(x)` gives `{next: rate}`.

        A jump from a state to itself changes nothing, and is dropped. `up_to` builds the lumped
        chain, as in `Chain.from_rule`.

        >>> queue = em.RateChain.from_rule(0, lambda n: {min(n + 1, 3): 1, max(n - 1, 0): 2})
        >>> em.stationary(queue)[3]
        Fraction(1, 15)
        """
        return _of_jumps(*explore_from(start, step, up_to, rates=True))

    @property
    def steps(self) -> Chain:
        """The uniformised chain, for library code."""
        return self._steps

    @property
    def rate(self) -> Scalar:
        """The rate of its steps, for library code."""
        return self._rate

    @property
    def _entries(self) -> SparseMatrix:
        return self.generator

    @once
    def generator(self) -> SparseMatrix:
        """The rate matrix by position, for library code."""
        steps = enumerate(self._steps.matrix.rows())
        rows = (row | {i: row.get(i, fmpq()) - 1} for i, row in steps)
        return SparseMatrix.from_rows([{j: p * self._rate for j, p in r.items()} for r in rows])

    def __getitem__(self, pair: tuple[State, State]) -> Number:
        x, y = map(self.require_state, split_pair(pair))
        return export((self._storage.entry(x, y) - int(x == y)) * self._rate)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, RateChain):
            return NotImplemented
        structure = self._steps.structure
        if structure is not None and (structure, self.rate) == (other.steps.structure, other.rate):
            return True
        return self.states == other.states and self.generator == other.generator

    __hash__ = MarkovChain.__hash__

    def subs(self, values: Mapping[Any, Any]) -> RateChain:
        """Return the chain with values put in for parameters, checked like any new one.

        >>> em.RateChain([[0, "a"], ["b", 0]]).subs({"a": 3})[0, 0]
        Fraction(-3, 1)
        """
        at = Substitution(values, self.generator, divisors_of(self._steps))
        with at.named_in_errors():
            divisors = at.divisors()
            steps, rate = uniformise(self._steps.space, at.rows(), self._labels)
        return RateChain.assemble(assuming_positive(steps, divisors), rate)


def _of_jumps(space: StateSpace, rows: Sequence[Row]) -> RateChain:
    jumps = [{j: rate for j, rate in row.items() if j != i} for i, row in enumerate(rows)]
    return RateChain.assemble(*uniformise(space, jumps))


def continuous_time(chain: Chain) -> RateChain:
    """Return the chain that takes a step of `chain` at rate 1: its rate matrix is P - I.

    >>> em.continuous_time(em.families.cycle(4))[0, 1]
    Fraction(1, 2)
    """
    return RateChain.assemble(require_chain(chain), fmpq(1))


def jump_chain(chain: RateChain) -> Chain:
    """Return the chain of the states that a `RateChain` jumps to, in discrete time.

    It forgets how long each state is held, so its times and its stationary distribution differ.

    >>> em.jump_chain(em.RateChain([[0, 1, 3], [1, 0, 0], [0, 0, 0]]))[0, 2]
    Fraction(3, 4)
    """
    if not isinstance(chain, RateChain):
        raise InvalidInput(f"expected a RateChain, not {brief(chain)}")
    steps, rates = chain.steps, chain.generator
    jumps = [{j: rate for j, rate in row.items() if j != i} for i, row in enumerate(rates.rows())]
    return assuming_positive(weighted_walk(steps.space, jumps, steps.labels), divisors_of(steps))


def uniformise(
    space: StateSpace, rows: Sequence[Row], labels: Labels | None = None
) -> tuple[Chain, Scalar]:
    """Check rows of rates, and return the steps and the rate of a chain that has them."""
    exits = [_exit_rate(i, row, space.states) for i, row in enumerate(rows)]
    if all(sign(rate) is not None for rate in exits):
        clock = largest(exits) or fmpq(1)
    else:
        # With parameters no rate is known to be the largest, but their sum is above them all.
        clock = sum(dict.fromkeys(exits), fmpq())
        if not clock:
            raise InvalidInput("the rates cannot all be positive, since they add up to 0")
    steps = [
        {**{j: rate / clock for j, rate in row.items()}, i: 1 - exits[i] / clock}
        for i, row in enumerate(rows)
    ]
    return Chain.assemble(space, SparseMatrix.from_rows(steps), labels), clock


def _exit_rate(i: int, row: Row, states: Sequence[State]) -> Scalar:
    total: Scalar = fmpq()
    for j, rate in row.items():
        if j != i:
            if is_negative(rate):
                raise InvalidInput(
                    f"the rate from {brief(states[i])} to {brief(states[j])} is negative: "
                    f"{show(rate)}"
                )
            total += rate
    diagonal = row.get(i, 0)
    if diagonal != 0 and diagonal != -total:
        advice: list[Advice | str] = [
            f"Its diagonal entry must be {show(-total)}, or 0 to have it filled in",
            Advice(
                "For a matrix of probabilities, use em.continuous_time(em.Chain(matrix))",
                "For a matrix of probabilities, leave out --rates",
            ),
        ]
        raise InvalidInput(
            f"the rates of state {brief(states[i])} add up to {show(total + diagonal)}, not 0",
            *advice[: 2 if total + diagonal == 1 else 1],
        )
    return total
