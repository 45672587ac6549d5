"""Enclosing the solution of (I - Q) x = b: floats guess, and a residual in integers bounds.

The inverse of I - Q has no negative entry. So if v leaves a residual of at most s < 1 for the side
of ones, then (I - Q) v >= 1 - s, and the row sums of the inverse are at most v / (1 - s). A guess x
with a residual of at most r is therefore within r v / (1 - s) of the solution, entry by entry.
Where b is known only as balls, their largest radius adds to r.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from flint import arb, fmpq

from exactmix.budget import Declined, Plan, cheapest
from exactmix.linalg.floats import Array, factored
from exactmix.linalg.solving import estimates
from exactmix.linalg.solving.integer_system import IntegerSystem
from exactmix.linalg.sparse import SparseMatrix
from exactmix.numbers.kernel.balls import precision, precisions
from exactmix.numbers.kernel.functions import ball_of
from exactmix.numbers.public.scalars import Scalar
from exactmix.once import once

Guess = Callable[[Array], Array]
Sides = Sequence[Sequence[Scalar | arb]]

# A number in fixed point is within this many units of the true one.
_UNITS = 2
_LEAST_GAIN_BITS = 4
_PRODUCTS_AT_ONCE = 2**16
_WHOLE = np.frompyfunc(int, 1, 1)


class Refinement:
    """A system without free parameters, whose solutions are enclosed to any precision.

    If `transposed`, the transpose of Q stands for it throughout.
    """

    def __init__(self, steps: SparseMatrix, transposed: bool = False) -> None:
        self._steps, ends = steps, (steps.entry_rows(), steps.pattern.indices)
        self._rows, self._columns = reversed(ends) if transposed else ends
        self._longest_row = int(np.bincount(self._rows).max(initial=0))
        self._guesses: dict[str, Guess] = {}

    def plans(self, sides: Sides, bits: int) -> list[Plan[list[list[arb]]]]:
        """Return a plan for each way to guess. It declines if its guesses do not converge."""
        needs = estimates.refinement(self._steps, self._core, len(sides), bits)
        plans = {way: Plan(partial(self._enclose, way, sides, bits), **needs[way]) for way in needs}
        # A system that is too ill-conditioned for one factorisation is so for the other.
        return [cheapest([plans["dense"], plans["sparse"]]), plans["iterating"]]

    @once
    def _core(self) -> int:
        steps = self._steps
        ones = [1] * len(steps.columns), [1] * steps.size
        return IntegerSystem(SparseMatrix(steps.starts, steps.columns, *ones)).dense_core

    def _enclose(self, way: str, sides: Sides, bits: int) -> list[list[arb]]:
        steps = self._steps
        if steps.is_rational:
            below = np.array(steps.denominators, object)[steps.entry_rows()]
            entries = np.array(steps.numerators, object)
            entries <<= bits
            entries //= below
        else:
            entries = _fixed(steps.numerators, bits)
        if way not in self._guesses:
            floats = (entries / (1 << bits)).astype(float), (self._rows, self._columns)
            self._guesses[way] = _guesser(way, steps.size, floats)
        refine = partial(self._refine, self._guesses[way], entries, bits)
        sums, slack = refine(np.full(steps.size, 1 << bits, object), 1 << 2 * bits - 1)
        if slack > 1 << 2 * bits - 1:
            raise Declined
        solutions = []
        for side in sides:
            x, residual = refine(_fixed(side, bits), 0)
            doubt = max((b.rad() for b in side if isinstance(b, arb)), default=arb())
            residual += int((doubt.fmpq() * 4**bits).ceil())
            # Here s <= 1/2, so the error is at most 2 r v.
            radii = (sums * (2 * residual) >> 2 * bits) + 1
            solutions.append([arb((a, -bits), (b, -bits)) for a, b in zip(x, radii)])
        return solutions

    def _refine(
        self, guess: Guess, entries: Array, bits: int, side: Array, enough: int
    ) -> tuple[Array, int]:
        """Return x in units of 2^-bits, and a bound on its true residual in units of 4^-bits."""
        x, residual, before = np.zeros(len(side), object), side << bits, None
        while True:
            largest = int(abs(residual).max())
            # What the rounding of b and of Q can hide.
            hidden = _UNITS * ((1 << bits) + self._longest_row * int(abs(x).max()))
            if largest + hidden <= max(enough, hidden << _LEAST_GAIN_BITS):
                return x, largest + hidden
            if before is not None and largest << _LEAST_GAIN_BITS > before:
                raise Declined
            before, scale = largest, largest.bit_length()
            with np.errstate(all="ignore"):
                change = guess((residual / (1 << scale)).astype(float)) * 2.0**64
            if not np.isfinite(change).all():
                raise Declined
            x = x + (_WHOLE(change) << scale >> bits + 64)
            residual = side - x << bits
            for first in range(0, len(entries), _PRODUCTS_AT_ONCE):
                part = slice(first, first + _PRODUCTS_AT_ONCE)
                np.add.at(residual, self._rows[part], entries[part] * x[self._columns[part]])


def _fixed(values: Sequence[Scalar | arb], bits: int) -> Array:
    """Return the values in units of 2^-bits. Equal entries are mostly one object, read once."""

    def rounded(value: Scalar | arb) -> int:
        if isinstance(value, arb):
            if not value.is_finite():
                raise Declined
            value = value.mid().fmpq()
        if isinstance(value, fmpq):
            return int((value.p << bits) // value.q)
        for working in precisions(bits + 64):
            with precision(working):
                ball = ball_of(value) * (1 << bits)
                if ball.rad() < 1:
                    break
        return int(ball.mid().fmpq().floor())

    # A sequence may make its entries as they are read, and then their ids would be reused.
    held = list(values)
    known = {key: rounded(value) for key, value in dict(zip(map(id, held), held)).items()}
    return np.array([known[id(value)] for value in held], object)


def _guesser(way: str, size: int, entries: tuple[Array, tuple[Array, Array]]) -> Guess:
    """Return an approximate inverse of I - Q, by its factors or else by iterating."""
    from scipy.sparse import csr_array, eye_array
    from scipy.sparse.linalg import bicgstab

    system = eye_array(size) - csr_array(entries, (size, size))
    if way == "iterating":
        # A sparse first residual would make the method break down.
        first = np.random.default_rng(0).random(size)
        most = estimates.MOST_ITERATIONS
        return lambda side: bicgstab(system, side, first, rtol=1e-11, maxiter=most)[0]
    try:
        if way == "dense":
            return np.linalg.inv(system.toarray()).__matmul__
        solve: Guess = factored(system.tocsc(), 0).solve
    except (RuntimeError, np.linalg.LinAlgError):
        raise Declined from None  # Singular once rounded.
    return solve
