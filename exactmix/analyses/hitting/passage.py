"""The time to hit a target or to return to a state, with its moments."""

import math
from collections.abc import Hashable, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from flint import arb, fmpq, fmpz_poly

from exactmix import budget
from exactmix.analyses.hitting.first_passage import (
    NOWHERE,
    Masses,
    Target,
    average,
    enclosed_moments,
    hitting_probability_problem,
    hitting_time_problem,
    may_be_slow,
    moment_values,
)
from exactmix.budget import costs
from exactmix.chain.arguments import Law, placed, positions_of, read_start, read_target
from exactmix.chain.base import MarkovChain
from exactmix.chain.caching import cached
from exactmix.chain.core import Chain
from exactmix.chain.reduction import Hitting, Reduction, reduce, to_one_state, unreduced
from exactmix.chain.space import State, StateSpace
from exactmix.errors import Undefined, brief
from exactmix.linalg.sparse import SparseMatrix
from exactmix.numbers.public.pending import Pending
from exactmix.numbers.public.scalars import Number, Scalar, export

# Each enclosed moment asks for the one before it, so a higher order would be a deep recursion.
_HIGHEST_FOR_DIGITS = 20


@dataclass
class Passage:
    """The time to hit a target from a distribution, after a delay of 0 or 1 steps.

    In continuous time the steps come at the `rate` of a Poisson process, and there is no delay.
    """

    chain: Chain
    start: Masses
    target: Target
    delay: int = 0
    rate: Scalar | None = None

    @staticmethod
    def hitting(chain: MarkovChain, start: Any, target: Any) -> "Passage":
        """Read a user's start and target."""
        steps = chain.steps
        passage = Passage.between(steps, read_start(steps, start), read_target(steps, target))
        return replace(passage, rate=chain.rate) if chain.is_continuous else passage

    @staticmethod
    def between(chain: Chain, start: Law, target: frozenset[State]) -> "Passage":
        """Place states that are already read, on the smallest chain that is declared for them."""
        if chain.structure is not None:
            found = to_one_state() if start.keys() <= target else reduce(chain, Hitting(target))
            if found:
                return Passage._on(found, start, target, 0)
        return Passage(chain, placed(chain, start), positions_of(chain, target))

    @staticmethod
    def returning(chain: MarkovChain, state: Hashable) -> "Passage":
        """Read a user's state: a return is one step, or in continuous time a jump, and a hit."""
        home = frozenset([chain.require_state(state)])
        found = reduce(chain.steps, Hitting(home)) or unreduced(chain.steps)
        steps, i = found.chain, found.position(state)
        if chain.is_continuous:
            return Passage(
                _with_twin(steps, i), {steps.size: fmpq(1)}, frozenset([i]), 0, chain.rate
            )
        return Passage(steps, dict(steps.matrix.row(i)), frozenset([i]), 1)

    @staticmethod
    def _on(found: Reduction, start: Law, target: Set[State], delay: int) -> "Passage":
        positions = frozenset(map(found.position, target))
        return Passage(found.chain, found.project(start), positions, delay)

    def reduced(self, seconds: float) -> "Passage | None":
        """Return the same passage on a smaller chain, if a job of this length repays the search."""
        states = self.chain.states
        target = frozenset(states[i] for i in self.target)
        if not (found := reduce(self.chain, Hitting(target), seconds)):
            return None
        start = {states[i]: mass for i, mass in self.start.items()}
        return replace(Passage._on(found, start, target, self.delay), rate=self.rate)

    def probability(self) -> Scalar:
        """Return the probability of a hit."""
        chance: Scalar = hitting_probability_problem(self.chain, self.target, NOWHERE).mean(
            self.start
        )
        return chance

    def condition(self) -> Scalar:
        """Return the probability of a hit, which must be positive for it to be conditioned on."""
        chance = self.probability()
        if type(chance) is fmpq and chance == 0:
            raise Undefined(
                "the time is never finite from this start, so given_finite is undefined"
            )
        return chance

    def moment(self, order: int, given_finite: bool) -> Scalar | float:
        """Return E tau^order, which may be `math.inf`."""
        if order == 1 and not given_finite:
            mean: Scalar | float = hitting_time_problem(self.chain, self.target).mean(self.start)
            if isinstance(mean, float):
                return mean
            return mean + self.delay if self.rate is None else mean / self.rate
        size = self.chain.matrix.size
        # Each of order^2 terms at a state is a number whose length grows like the order.
        words = 7 * min(order, 10**90) ** 3 * size
        budget.require(f"moments up to order {brief(order)}", seconds=words * costs.WORD)
        chance = self.condition() if given_finite else 1
        columns = moment_values(self.chain, self.target, order, bool(given_finite))
        value: Scalar | float = self._from_steps(columns)
        return value if isinstance(value, float) else value / chance

    def number(self, order: int, given_finite: bool) -> Number:
        """Return the `moment` for a user, who gets its digits first if the fraction is slow."""
        if self._may_be_slow and 0 < order <= _HIGHEST_FOR_DIGITS:
            with suppress(budget.Declined):
                return self._pending(order, bool(given_finite))
        return export(self.moment(order, given_finite))

    def _pending(self, order: int, given_finite: bool) -> Number:
        if not (moments := enclosed_moments(self.chain, self.target, order, given_finite)):
            raise budget.Declined

        def ball(bits: int) -> Any:
            return self._from_steps([moment(bits) for moment in moments])

        if isinstance(first := ball(0), float):
            return math.inf
        if not isinstance(first, arb):
            raise budget.Declined  # The start meets none of the unknowns.
        exact: Any = partial(self.moment, order, given_finite)
        return Pending.of(lambda bits: ball(bits) / average(moments[0](bits), self.start), exact)

    @property
    def _may_be_slow(self) -> bool:
        numbers = fmpq() if self.rate is None else self.rate, *self.start.values()
        is_rational = all(type(x) is fmpq for x in numbers)
        return is_rational and may_be_slow(self.chain.with_hub, self.chain.size)

    def _from_steps(self, columns: Sequence[Sequence[Any]]) -> Any:
        """Return the moment of the time from those of the steps, which rise to the same order."""
        order = len(columns) - 1
        if isinstance(value := average(columns[order], self.start), float):
            return value
        # Given n more steps, tau^order has the mean (delay + n)^order, or in continuous time that
        # of a gamma law: n (n + 1) ... (n + order - 1) / rate^order.
        shifts = [self.delay] * order if self.rate is None else range(order)
        polynomial = math.prod((fmpz_poly([shift, 1]) for shift in shifts), start=fmpz_poly([1]))
        for weight, column in zip(polynomial.coeffs(), columns[:order]):
            value += int(weight) * average(column, self.start) if weight else 0
        return value if self.rate is None else value / self.rate**order

    def variance(self, given_finite: bool) -> Number:
        """Return the variance for a user. It is `math.inf` when the mean is."""
        moment: Any = self.number if self._may_be_slow else self.moment
        mean = moment(1, given_finite)
        if isinstance(mean, float) or isinstance(square := moment(2, given_finite), float):
            return math.inf
        return export(square - mean * mean)  # type: ignore[no-any-return]


@cached
def _with_twin(chain: Chain, i: int) -> Chain:
    """Add a last state that is held and left as position i is, and never entered."""
    size, rows = chain.size, list(chain.matrix.rows())
    twin = {size if j == i else j: p for j, p in rows[i].items()}
    return Chain.assemble(StateSpace(range(size + 1)), SparseMatrix.from_rows([*rows, twin]))
