"""Expected total rewards, of either sign."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

from flint import arb, fmpq

from exactmix import budget
from exactmix.analyses.arguments import read_positive
from exactmix.analyses.hitting.first_passage import Masses, Problem, Target, average
from exactmix.analyses.hitting.visits import read_stop, split_by_fate
from exactmix.analyses.long_run import stationary_on_class
from exactmix.analyses.registry import quantity
from exactmix.analyses.structure import closed_class_positions
from exactmix.analyses.trajectories.means import (
    check_time_symbol,
    decay,
    heat_means,
    linear_combination,
)
from exactmix.chain.base import MarkovChain
from exactmix.chain.kinds import stopped_at
from exactmix.chain.results import Vector
from exactmix.errors import Advice, InvalidInput, Undefined, brief
from exactmix.linalg.graphs.reachability import leading_to
from exactmix.linalg.ratios import readable, spread
from exactmix.linalg.solving.solver import Enclosed, solve
from exactmix.linalg.sparse import SparseMatrix
from exactmix.linalg.stepping.deferred_powers import column_in_balls, is_long_row
from exactmix.linalg.stepping.evolution import evolve_column
from exactmix.numbers.public.reading import exact, read_count, read_scalar
from exactmix.numbers.public.scalars import (
    Number,
    NumberLike,
    Scalar,
    export,
    is_symbolic,
    show,
    sign,
)
from exactmix.once import once

__all__ = ["expected_reward", "expected_rewards"]


class _OverHorizon(Problem):
    """The sum of Q^s gains over s < t, by the fast powers of a substochastic matrix.

    The t-th power of [[Q, I], [0, I]] has that sum of powers in its corner.
    """

    def __init__(self, matrix: SparseMatrix, inside: list[int], gains: list[Scalar], t: int):
        super().__init__(matrix, inside, gains, [0] * matrix.size)
        steps, size, half = self._steps(), len(inside), fmpq(1, 2)
        rows = [
            {**{j: p * half for j, p in row.items()}, i: half}
            for i, row in enumerate(steps.rows(), size)
        ]
        self._halved = SparseMatrix.from_rows([*rows, *({size + i: half} for i in range(size))])
        self._t, self._gains = t, dict(enumerate(gains, start=size))

    def _doubled(self, column: Sequence[Any], two: Any) -> Sequence[Any]:
        scale = two**self._t
        return spread([x * scale for x in column[: len(self._inside)]], self._inside, self._known)

    @once
    def values(self) -> Sequence[Any]:
        budget.require("a total over this horizon", digits=self._t * 3 // 10)
        column = evolve_column(self._halved, self._gains, self._t) if self._inside else []
        return self._doubled(column, fmpq(2))

    def mean(self, start: Masses) -> Any:
        return average(self.values, start)

    @once
    def _may_be_slow(self) -> bool:
        return bool(self._inside) and is_long_row(self._halved, self._gains, self._t)

    @once
    def enclosed(self) -> Enclosed | None:
        balls = column_in_balls(self._halved, self._gains, self._t)
        return cache(lambda bits: self._doubled(balls(bits), arb(2)))


def _read_discount(chain: MarkovChain, discount: NumberLike, discount_rate: NumberLike) -> Scalar:
    """Return the mean discount over one step."""
    factor = read_scalar(discount)
    rate = read_positive(discount_rate, "discount_rate", or_zero=True)
    if chain.is_continuous:
        if factor != 1:
            raise InvalidInput(
                "discount is a factor for each step, and this chain runs in continuous time",
                Advice(
                    "Give discount_rate, which is -em.log(d) for a factor d in each unit of time",
                    "Give discount_rate, which is -log(d) for a factor d in each unit of time",
                ),
            )
        return chain.rate / (chain.rate + rate)
    if rate != 0:
        raise InvalidInput(
            "discount_rate is for continuous time", "Give discount, the factor for each step"
        )
    if sign(factor) == -1 or sign(1 - factor) == -1:
        raise InvalidInput(f"the discount must lie between 0 and 1, and it is {show(factor)}")
    return factor


def _integrals(
    chain: MarkovChain, rewards: Any, target: Any, factor: Scalar, t: Any, start: Masses | None
) -> list[Any]:
    """Return the rewards up to time t in continuous time, from a law or else from each state.

    With the discount rate a, write them as m + (a - Q) g, where m is their long-run mean, or 0 if
    a > 0. The integral is then t m + g - exp(-a t) exp(t Q) g.
    """
    walk, t = chain.steps, check_time_symbol(chain, t)
    stop, gains = read_stop(walk, target), walk.space.function(rewards)
    means = {
        members[0]: average(gains, dict(zip(members, stationary_on_class(walk, number))))
        for number, members in enumerate(closed_class_positions(walk) if factor == 1 else ())
        if stop.isdisjoint(members)
    }
    inside = [i for i in range(walk.size) if i not in stop and i not in means]
    steps = walk.matrix.restricted(inside).scaled(factor)
    if means:
        side = walk.matrix.apply([means.get(i, fmpq()) for i in range(walk.size)])
        means.update(zip(inside, solve(steps, [[side[i] for i in inside]])[0]))
    slope = [means.get(i, fmpq()) for i in range(walk.size)]
    side = [(gains[i] - slope[i]) * factor / chain.rate for i in inside]
    potential = list(spread(solve(steps, [side])[0], inside, [0] * walk.size))
    later = heat_means(stopped_at(chain, stop), potential, t, start)
    time, rate = t if is_symbolic(t) else exact(t), export(chain.rate / factor - chain.rate)
    fading = decay(rate, time)
    starts = [{i: fmpq(1)} for i in range(walk.size)] if start is None else [start]
    firsts = ([export(average(f, law)) for f in (slope, potential)] for law in starts)
    return [
        linear_combination([(time, m), (1, g), (-fading, mean)])
        for (m, g), mean in zip(firsts, later)
    ]


class _Totals:
    """The finite totals by position, and the positions from which the total may be otherwise."""

    def __init__(
        self, given: MarkovChain, rewards: Any, target: Any, factor: Scalar, horizon: Any
    ) -> None:
        self.chain = chain = given.steps
        stop = read_stop(chain, target)
        self.rewards = chain.space.function(rewards)
        # By the sign of the mean reward in a closed class that pays for ever.
        self.drifting: dict[int | None, set[int]] = {1: set(), -1: set(), 0: set(), None: set()}
        if factor == 1 and horizon is None:
            inside, matrix = self._find_drifts(stop), chain.matrix
        else:
            inside = [i for i in range(chain.size) if i not in stop]
            matrix = chain.matrix.scaled(factor)
        gains = [self.rewards[i] for i in inside]
        if given.is_continuous:
            # The discounted mean time until the next step.
            gains = [gain * factor / given.rate for gain in gains]
        if horizon is None:
            self.finite = Problem(matrix, inside, gains, [0] * chain.size)
        else:
            self.finite = _OverHorizon(matrix, inside, gains, read_count(horizon, "horizon"))

    def _find_drifts(self, stop: Target) -> list[int]:
        """Fill in `drifting`, and return the transient positions with a finite total."""
        for number, members in enumerate(closed_class_positions(self.chain)):
            if stop.isdisjoint(members):
                signs = {sign(self.rewards[i]) for i in members} - {0}
                if signs:
                    drift = signs.pop() if len(signs) == 1 else self._mean_sign(number, members)
                    self.drifting[drift].update(members)
        for positions in self.drifting.values():
            positions.update(leading_to(self.chain.matrix, positions, stop))
        unbounded = set().union(*self.drifting.values())
        return [i for i in split_by_fate(self.chain, stop)[0] if i not in unbounded]

    def _mean_sign(self, number: int, members: Sequence[int]) -> int | None:
        masses: dict[int, Scalar] = dict(zip(members, stationary_on_class(self.chain, number)))
        return sign(average(self.rewards, masses))

    def infinity(self, starts: Sequence[int]) -> float | None:
        """Return the infinite total from a start with this support, or None if it is finite."""
        drifts = {key for key, found in self.drifting.items() if not found.isdisjoint(starts)}
        if not drifts:
            return None
        if drifts in ({1}, {-1}):
            return math.inf if 1 in drifts else -math.inf
        if None in drifts:
            reason = "the sign of a reward that is collected for ever depends on a parameter"
        elif 0 in drifts:
            reason = "gains and losses can go on for ever with mean 0, so their sum has no limit"
        else:
            reason = "it can run off to both plus and minus infinity"
        origin = f"state {brief(self.chain.states[starts[0]])}" if len(starts) == 1 else "the start"
        raise Undefined(
            f"the total reward from {origin} is undefined: {reason}. Give a target that is surely "
            "hit, or a discount"
        )


@quantity(rates="direct")
def expected_rewards(
    chain: MarkovChain,
    rewards: Any,
    target: Any = None,
    *,
    discount: NumberLike = 1,
    discount_rate: NumberLike = 0,
    horizon: Any = None,
) -> Vector:
    """Return, from each state, the expected sum of discount^t reward(X_t) before `target` is hit.

    `rewards` is a mapping, a function or a list. If the chain can collect rewards for ever, the
    total is `math.inf` or `-math.inf` by the sign of their long-run mean. It is `Undefined` if
    that mean is 0, or if both signs can occur. With a `horizon`, only the steps 0 to
    horizon - 1 count.

    A `RateChain` earns the rewards per unit of time, and the total is the integral of
    exp(-discount_rate t) reward(X_t). Its horizon is a real time or a sympy symbol.

    >>> em.expected_rewards(em.families.gamblers_ruin(3), [0, -3, 3, 0])
    {0: Fraction(0, 1), 1: Fraction(-2, 1), 2: Fraction(2, 1), 3: Fraction(0, 1)}
    """
    factor, space = _read_discount(chain, discount, discount_rate), chain.steps.space
    if chain.is_continuous and horizon is not None:
        return Vector(space, _integrals(chain, rewards, target, factor, horizon, None))
    totals = _Totals(chain, rewards, target, factor, horizon)
    if not (drifting := sorted(set().union(*totals.drifting.values()))):
        return Vector(space, totals.finite.numbers())
    values = list(readable(totals.finite.values))
    for i in drifting:
        values[i] = totals.infinity([i])
    return Vector(space, values)


@quantity(rates="direct")
def expected_reward(
    chain: MarkovChain,
    start: Any,
    rewards: Any,
    target: Any = None,
    *,
    discount: NumberLike = 1,
    discount_rate: NumberLike = 0,
    horizon: Any = None,
) -> Number:
    """Return `expected_rewards` from one start, whether or not it is defined from the others.

    >>> em.expected_reward(em.families.cycle(2), 0, [1, 0], discount="1/2")
    Fraction(4, 3)
    """
    factor = _read_discount(chain, discount, discount_rate)
    masses = chain.steps.space.distribution(start)
    if chain.is_continuous and horizon is not None:
        total: Number = _integrals(chain, rewards, target, factor, horizon, masses)[0]
        return total
    totals = _Totals(chain, rewards, target, factor, horizon)
    return totals.infinity(list(masses)) or totals.finite.number(masses)
