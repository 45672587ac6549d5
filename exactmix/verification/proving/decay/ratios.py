"""Comparing the distance of one chain with a bound c(t) r^t over ranges of times.

The entries of P^t - Pi are sums of terms t^k z^t over the eigenvalues z, so balls enclose the ratio
of the distance to the bound over a whole range of times, the endless last one too. Times are split
by their remainder modulo a period, which makes eigenvalues at rational angles positive. Where the
ratio tends to exactly 1, balls cannot close the tail. There the distance is in the end a single
recurrent sequence, whose leading terms cancel against the bound exactly.
"""

from __future__ import annotations

import cmath
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np
from flint import arb, fmpq, fmpq_poly

from exactmix import budget
from exactmix.analyses.declared.curves import smallest_listing
from exactmix.analyses.long_run import stationary_values
from exactmix.analyses.mixing.distances import BALLS
from exactmix.analyses.mixing.metrics import PAIRWISE, Norm, Order
from exactmix.budget import costs
from exactmix.chain.arguments import read_start
from exactmix.chain.core import Chain, require_rational
from exactmix.errors import InvalidInput, TooLarge, Undecided
from exactmix.linalg.eigen.recurrences import (
    Expansion,
    Root,
    continued,
    final_sign,
    is_positive,
    least_recurrence,
    roots_of,
    without,
)
from exactmix.linalg.stepping.evolution import trajectory
from exactmix.numbers.kernel.balls import precision
from exactmix.numbers.public.scalars import Number, export

_LONGEST_PERIOD = 60


@dataclass(frozen=True)
class Bound:
    """constant * polynomial(t) * rate^t, which is never negative."""

    constant: Number
    polynomial: fmpq_poly
    rate: Number
    is_lower: bool

    def at(self, t: int) -> Number:
        value: Number = self.constant * export(self.polynomial(fmpq(t))) * self.rate**t
        return value


class Shortfalls:
    """The distinct sequences pi(y) - P^t(x, y), and for each start the states that share each."""

    def __init__(self, chain: Chain, start: Any, norm: Norm) -> None:
        self.norm = norm
        chain, law = smallest_listing(
            chain, None if start is None else read_start(chain, start), norm
        )
        require_rational(chain, "prove_decay")
        if not all(isinstance(x, fmpq) for x in (law or {}).values()):
            raise InvalidInput("prove_decay needs a start with rational probabilities")
        pi: Any = stationary_values(chain)
        size, meter = chain.size, budget.Meter("following the chain")
        walks = [
            trajectory(chain.matrix, x)
            for x in ([law] if law else ({i: fmpq(1)} for i in range(size)))
        ]
        step_work = len(walks) * (len(chain.matrix.numerators) + size ** (1 + (norm is PAIRWISE)))
        history: list[list[fmpq]] = []
        recurrence = fmpq_poly()
        while not recurrence:
            for _ in range(len(history) // 2 + 2):
                bits = max(x.height_bits() for x in history[-1]) if history else 0
                memory = len(history) * step_work * (100 + bits / 8)
                meter.charge(step_work * (costs.ENTRY + costs.gcd(bits)), memory)
                rows: list[Any] = [next(walk) for walk in walks]
                pairs = (
                    combinations(rows, 2)
                    if norm is PAIRWISE and size > 1
                    else ((pi, row) for row in rows)
                )
                history.append([a - b for pair in pairs for a, b in zip(*pair)])
            # Two sequences that agree up to the order of the recurrence agree for ever.
            numbers: dict[tuple[fmpq, ...], int] = {}
            kinds = [numbers.setdefault(each, len(numbers)) for each in zip(*history)]
            self._values = [list(row) for row in zip(*numbers)]
            recurrence = least_recurrence(self._values)
        self.recurrence = recurrence
        starts = (Counter(zip(kinds[i : i + size], pi)) for i in range(0, len(kinds), size))
        self.starts = list(dict.fromkeys(tuple(sorted(each.items())) for each in starts))
        self.period = _period(roots_of(recurrence)[1])

    def at(self, t: int) -> list[fmpq]:
        return continued(self._values, self.recurrence, t)

    def blocks(self, start: int, values: Sequence[Any], kind: type) -> tuple[Any, Any]:
        """The shortfall and pi of each block of a start, where the sequences have these values."""
        blocks = [(values[k] * count, kind(pi * count)) for (k, pi), count in self.starts[start]]
        return tuple(np.array(blocks, dtype=object).T)


def _period(roots: list[Root]) -> int:
    """A power that makes the largest roots positive. It is a guess, and any would be correct."""
    period = 1
    for z in sorted((complex(root.value) for root in roots), key=abs, reverse=True):
        turn = cmath.phase(z) / math.tau
        near = Fraction(turn).limit_denominator(_LONGEST_PERIOD)
        if abs(near - turn) < 1e-12 and math.lcm(period, near.denominator) <= _LONGEST_PERIOD:
            period = math.lcm(period, near.denominator)
    return period


class Remainder:
    """The times t = remainder + period * s. The bound is proved for every s from `tail` on."""

    def __init__(self, shortfalls: Shortfalls, bound: Bound, remainder: int) -> None:
        self.shortfalls, self._bound, self._remainder = shortfalls, bound, remainder
        self._order = int(shortfalls.recurrence.degree())
        self.tail, self.is_tight = 0, False
        recurrence = least_recurrence([self._at(s) for s in range(self._order + 1)])
        first, roots = roots_of(recurrence)
        base, count = bound.rate**shortfalls.period, bound.polynomial.degree() + 1
        roots, own = without(roots, base)
        roots.append(Root(base, max(count, own)))
        self.expansion = Expansion(roots, first, lambda s: [*self._at(s), bound.at(self.time(s))])
        self._exact_from = cache(self._find_exact_from)

    def time(self, s: int) -> int:
        return self._remainder + self.shortfalls.period * s

    def _at(self, s: int) -> list[fmpq]:
        return self.shortfalls.at(self.time(s))

    def _starts_hold(self, balls: list[arb]) -> Iterator[bool | None]:
        for start in range(len(self.shortfalls.starts)):
            if not all(x.is_finite() for x in balls):
                yield None
                continue
            found = self.shortfalls.norm.of_shortfall(
                *self.shortfalls.blocks(start, balls, arb), BALLS
            )
            slack = found - balls[-1] if self._bound.is_lower else balls[-1] - found
            yield is_positive(slack)

    def _holds(self, balls: list[arb], exact_starts: set[int]) -> bool | None:
        """An upper bound must hold from every start, and a lower one from some start."""
        answers = {k in exact_starts or x for k, x in enumerate(self._starts_hold(balls))}
        decisive = self._bound.is_lower
        return decisive if decisive in answers else None if None in answers else not decisive

    def holds(self, low: int, high: int | None) -> bool | None:
        """Whether the bound holds for all s from low to high or for none, if the balls can tell."""
        if low < self.expansion.first:
            return None
        with precision(self.expansion.bits):
            if high is not None:
                return self._holds(self.expansion.over(low, high), set())
            if self.expansion.is_settled(low, lambda balls: self._holds(balls, set())):
                return True
            tied = [k for k, x in enumerate(self._starts_hold(self.expansion.limit())) if x is None]
            done = {k for k in tied if self._exact_from(k) <= low}
            if done and self.expansion.is_settled(low, lambda balls: self._holds(balls, done)):
                self.is_tight = True
                return True
        return None

    def _find_exact_from(self, start: int) -> float:
        """An s from which the bound holds at this start by exact recurrences, or infinity."""
        norm, order, firsts = self.shortfalls.norm, self._order, [0.0]

        def shortfall(s: int) -> Any:
            return self.shortfalls.blocks(start, self._at(s), fmpq)[0]

        @cache
        def signs() -> Any:
            columns = zip(*map(shortfall, range(2 * order + 1)))
            found = [final_sign(column) for column in columns]
            firsts.extend(first for _, first in found)
            if math.inf in firsts:
                raise Undecided("an entry changes its sign for ever")
            return np.array([side for side, _ in found], dtype=object)

        # With the signs fixed, each term is a polynomial in the shortfalls, and so is recurrent.
        fixed = Order(lambda x: x * signs(), lambda x: x)
        pi = self.shortfalls.blocks(start, self._at(0), fmpq)[1]
        if not isinstance(norm.exponent, int):
            return math.inf
        count = 2 * math.comb(order + norm.exponent - 1, norm.exponent) + 1
        with suppress(Undecided, TooLarge):
            budget.require("cancelling the leading terms", seconds=count**4 * costs.RESIDUE)
            totals = [np.atleast_1d(norm.total(shortfall(s), pi, fixed)) for s in range(count)]
            ends = []
            for terms in zip(*totals):
                side, first = final_sign([x / norm.divisor for x in terms], self._power_of_bound())
                ends.append(first if side != (1 if not self._bound.is_lower else -1) else math.inf)
            return max([*firsts, min(ends) if self._bound.is_lower else max(ends)])
        return math.inf

    def _power_of_bound(self) -> tuple[Root, Callable[[int], Number]]:
        bound, exponent = self._bound, int(self.shortfalls.norm.exponent)
        base = bound.rate ** (self.shortfalls.period * exponent)
        root = Root(base, bound.polynomial.degree() * exponent + 1)
        return root, lambda s: bound.at(self.time(s)) ** exponent
