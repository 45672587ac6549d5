"""The entries of the heat kernel, as numbers whose digits are found when they are read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from flint import arb, fmpq

from exactmix import budget
from exactmix.analyses.long_run import stationary_values
from exactmix.analyses.mixing.bounds import BallMethod
from exactmix.analyses.mixing.heat_formulas import heat_formula
from exactmix.analyses.spectral.vectors import OnDemand
from exactmix.analyses.structure import is_irreducible
from exactmix.budget import Need, Plan, costs
from exactmix.budget.costs import FORMULA
from exactmix.chain.base import MarkovChain
from exactmix.chain.core import Chain, require_values
from exactmix.chain.reduction import Distances, Reduction, reduce
from exactmix.errors import Undefined
from exactmix.linalg.floats import Array
from exactmix.linalg.graphs.connectivity import depths
from exactmix.linalg.stepping.deferred_powers import FEW_ROWS, RowsOnDemand
from exactmix.linalg.stepping.evolution import evolve
from exactmix.linalg.stepping.heat import HeatPowers
from exactmix.linalg.stepping.integer_steps import ENDLESS
from exactmix.linalg.stepping.powers import Start, enclose
from exactmix.numbers.kernel.balls import FLOAT_BITS, precision
from exactmix.numbers.kernel.functions import parameter_names
from exactmix.numbers.public.classes import Real
from exactmix.numbers.public.extrema import ball
from exactmix.numbers.public.scalars import Number, Scalar, export
from exactmix.once import once

# A number on more states than this has no closed form worth looking for.
FORMULA_STATES = 64
BYTES_PER_REAL = 1000
# A declared chain with more states is listed only if its lumping does not do.
FEW_LISTED = 1000


def heat_row(chain: MarkovChain, start: Mapping[int, Scalar], time: Number) -> Sequence[Number]:
    """The start times the heat kernel."""
    return _Kernel(chain.steps, chain.rate, start, time).row(0)


def heat_rows(chain: MarkovChain, time: Number) -> Sequence[Sequence[Number]]:
    """The rows of the heat kernel."""
    size, kernel = chain.steps.size, _Kernel(chain.steps, chain.rate, None, time)

    def every() -> list[Sequence[Number]]:
        need: Need = {"memory": BYTES_PER_REAL * size**2, "seconds": 4 * size**2 * FORMULA}
        budget.require("the whole heat kernel", **need)
        return list(map(kernel.row, range(size)))

    if size <= FEW_ROWS:
        return every()
    return RowsOnDemand(size, lambda i: heat_row(chain, {i: fmpq(1)}, time), every)


def heat_column(chain: MarkovChain, f: Sequence[Any], time: Number) -> list[Number]:
    """The heat kernel times a rational function that varies. It declines where rows are better."""
    steps = chain.steps
    is_plain = steps.matrix.is_rational and {fmpq}.issuperset(map(type, [chain.rate, *f]))
    if not (is_plain and time != 0 and min(f) < max(f) and is_irreducible(steps)):
        raise budget.Declined
    column = _Column(steps, chain.rate, None, time, f)
    # Its steps cannot be merged into squares, as those of all rows together can.
    if column.seconds(FLOAT_BITS) > steps.size**2 * FORMULA:
        raise budget.Declined
    return [BallMethod(column, "entry", (i,)).real("mean") for i in range(steps.size)]


@dataclass
class Semigroup:
    """The heat kernels of some steps at a rate, from a start, with the balls last computed."""

    steps: Chain
    rate: Scalar
    start: Start

    def __post_init__(self) -> None:
        if self.steps.structure is None or self.steps.size <= FEW_LISTED:
            require_values(self.steps, "the heat kernel")
        if names := parameter_names([self.rate, *(self.start or {}).values()]):
            raise Undefined(f"the heat kernel needs values for {', '.join(names)}")
        self._latest: HeatPowers | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(getattr(self, name) for name in self.__match_args__)

    def powers(self, source: Start, bits: int) -> HeatPowers:
        require_values(self.steps, "the heat kernel")
        if self._latest is None or self._latest.bits < bits:
            self._latest = HeatPowers(self.steps.matrix, source, -(-bits // 64) * 64)
        return self._latest

    def real(self, enclosed: BallMethod, description: str, formula: Callable[[], Number]) -> Real:
        has_formula = self.steps.size <= FORMULA_STATES and self.steps.matrix.is_rational
        return enclosed.real(description, formula if has_formula else None)

    def formula(self, t: Number, law: Mapping[int, Scalar], j: int) -> Number:
        """The mass of position j at time t, in closed form."""
        jumps = t * export(self.rate)
        return sum(export(law[i]) * heat_formula(self.steps, jumps, i, j) for i in law)

    def plan(self, source: Start, t: Number, rows: Array, bits: int, lost: int = 0) -> Plan[Array]:
        """The route to balls around some rows at time t, with `lost` places more than `bits`."""
        jumps = t * export(self.rate)
        with precision(64):
            growth = int((ball(jumps, 64) + 2).log_base(2).upper().ceil().fmpz())
        powers = self.powers(source, bits + lost + growth + 24)
        with precision(powers.bits):
            plan = powers.plan_at(ball(jumps, powers.bits), rows, bits, lost)

        def run() -> Array:
            plan.require("enclosing the heat kernel")
            with precision(powers.bits):
                return plan.run()

        return plan._replace(run=run)

    def lumped(self, t: Number) -> tuple[Reduction, int] | None:
        """A smaller chain with the same densities from the one state of the start, and its place.

        It is searched for if that costs little beside the digits of a row at time t.
        """
        steps = self.steps
        if self.start is None or len(self.start) > 1 or steps.size <= FEW_ROWS:
            return None
        keep = Distances(steps.states[next(iter(self.start))])
        found = reduce(steps, keep) or reduce(
            steps, keep, 2 * self.plan(self.start, t, np.arange(1), 2 * FLOAT_BITS).seconds
        )
        return (found, found.position(keep.start)) if found and is_irreducible(steps) else None


@dataclass
class _Column(Semigroup):
    time: Number
    f: Sequence[fmpq]

    def __post_init__(self) -> None:
        self._known: tuple[int, Any] = 0, None

    def seconds(self, bits: int) -> float:
        jumps = int(min(self.time * export(self.rate), ENDLESS))
        return (2 * jumps + bits) * len(self.steps.matrix.columns) * 4 * costs.ball(bits)

    def entry(self, i: int, bits: int) -> arb:
        if self._known[0] < bits:
            self._known = bits + FLOAT_BITS, self._balls(bits + 2 * FLOAT_BITS)
        mean: arb = self._known[1][i]
        return mean

    def _balls(self, bits: int) -> Array:
        """Scaled to lie within 1 of 0, f stays there, which bounds the terms that are left out."""
        budget.require("enclosing these means", seconds=self.seconds(bits))
        height = max(map(abs, self.f))
        column = {i: value / height for i, value in enumerate(self.f)}
        powers = HeatPowers(self.steps.matrix.transposed(), column, bits)
        with precision(bits):
            jumps = powers.jumps(powers.initial(np.arange(1)))
            return powers.average(jumps, ball(self.time * export(self.rate), bits))[0] * height  # type: ignore[no-any-return]


@dataclass
class _Kernel(Semigroup):
    time: Number

    def __post_init__(self) -> None:
        super().__post_init__()
        self._known: tuple[int, Any] = 0, None

    def row(self, i: int) -> Sequence[Number]:
        steps, law = self.steps, self.start or {i: fmpq(1)}
        is_everywhere = steps.size > FEW_ROWS and is_irreducible(steps)
        reached = range(steps.size) if is_everywhere else depths(steps.matrix, list(law))
        if self.time == 0 or len(reached) == len(law):
            masses: list[Any] = [law.get(j, fmpq()) for j in range(steps.size)]
            if self.time == 0 or evolve(steps.matrix, law, 1) == masses:
                return masses

        def entry(j: int) -> Any:
            if j not in reached:
                return fmpq()
            formula = partial(self.formula, self.time, law, j)
            return self.real(BallMethod(self, "entry", (i, j)), "heat kernel", formula)

        return OnDemand(steps.space.__len__, entry)

    def entry(self, i: int, j: int, bits: int) -> arb:
        if self._smaller:
            kernel, found = self._smaller
            block = found.position(self.steps.states[j])
            share = enclose([self._share(found, block, j)], bits + 16)[0]
            return kernel.entry(0, block, bits) * arb(share)
        if self._known[0] < bits:
            rows = np.arange(1 if self.start else self.steps.size)
            plan = self.plan(self.start, self.time, rows, bits)
            # The numbers that wait for these balls are held all the while.
            held = BYTES_PER_REAL * len(rows) * self.steps.size
            budget.require("enclosing the heat kernel", memory=plan.memory + held)
            self._known = bits, plan.run()
        mass: arb = self._known[1][i, j]
        return mass

    @once
    def _smaller(self) -> tuple[_Kernel, Reduction] | None:
        if (lumped := self.lumped(self.time)) is None:
            return None
        found, place = lumped
        kernel = _Kernel(found.chain, self.rate, {place: fmpq(1)}, self.time)
        # It is as small as it gets.
        kernel._smaller = None
        return kernel, found

    def _share(self, found: Reduction, block: int, j: int) -> Scalar:
        """The part of its block's mass that a position holds, which is the same as under pi."""
        steps = self.steps
        if steps.structure is None:
            return fmpq(1, self._block_sizes[block])
        mass = fmpq(1, steps.size) if steps.structure.is_transitive else stationary_values(steps)[j]
        return mass / stationary_values(found.chain)[block]

    @once
    def _block_sizes(self) -> Counter[int]:
        assert self._smaller is not None
        return Counter(map(self._smaller[1].position, self.steps.states))
