"""Recurrent sequences as sums of terms c (s + 1)^k z^s, enclosed over whole ranges of s."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from flint import acb, arb, arb_mat, fmpq, fmpq_mat, fmpq_poly

from exactmix import budget
from exactmix.budget import costs
from exactmix.numbers.kernel.balls import precision, precisions
from exactmix.numbers.public.extrema import ball, maximum
from exactmix.numbers.public.roots import polynomial_roots
from exactmix.numbers.public.scalars import Number, export

# The coefficients are known to this many bits of the largest one that dominates.
_BITS = 200
# Doubling this often reaches every index at which such balls still tell anything.
_DOUBLINGS = 160
_MOST_ARCS = 4000


class Root(NamedTuple):
    """A root of a recurrence, with its multiplicity. One that is not real stands for its pair."""

    value: Any
    multiplicity: int
    is_real: bool = True

    @property
    def turns(self) -> bool:
        return not self.is_real or self.value < 0


def least_recurrence(rows: Sequence[Sequence[fmpq]]) -> fmpq_poly:
    """The polynomial of the first linear relation among these vectors, or 0 if there is none."""
    count, width = len(rows), len(rows[0])
    bits = max((x.height_bits() for x in rows[-1]), default=0)
    budget.require(
        "finding a recurrence",
        seconds=costs.RESIDUE * (count + 100) * count * width * (1 + bits / 8),
        memory=count * width * (100 + bits),
    )
    reduced, rank = fmpq_mat(count, width, [x for row in rows for x in row]).transpose().rref()
    if rank == count:
        return fmpq_poly()
    order = next((i for i in range(rank) if not reduced[i, i]), rank)
    return fmpq_poly([*(-reduced[i, order] for i in range(order)), 1])


def continued(rows: list[list[fmpq]], recurrence: fmpq_poly, index: int) -> list[fmpq]:
    """The vector at an index, to which the list is extended by its recurrence."""
    order, width = recurrence.degree(), len(rows[0])
    if index >= len(rows):
        work = (index - len(rows)) * order * width
        bits = index * max(c.height_bits() for c in recurrence.coeffs()) / max(order, 1)
        budget.require("continuing a recurrence", seconds=work * costs.gcd(bits))
    while len(rows) <= index:
        recent = fmpq_mat(order, width, [x for row in rows[len(rows) - order :] for x in row])
        rows.append((-fmpq_mat(1, order, recurrence.coeffs()[:-1]) * recent).entries())
    return rows[index]


def is_positive(x: arb) -> bool | None:
    """None unless the ball is on one side of 0."""
    return True if x > 0 else False if x < 0 else None


def without(roots: list[Root], value: Number) -> tuple[list[Root], int]:
    """The roots other than a real one, and its multiplicity, which may be 0."""
    same = next((root for root in roots if root.is_real and root.value == value), Root(value, 0))
    return [root for root in roots if root is not same], same.multiplicity


def roots_of(recurrence: fmpq_poly) -> tuple[int, list[Root]]:
    """The multiplicity of the root 0, and the other roots."""
    zeros = next(k for k, c in enumerate(recurrence.coeffs()) if c)
    factors = recurrence.right_shift(zeros).factor()[1]
    return zeros, [
        root._replace(multiplicity=k) for f, k in factors for root in _roots(tuple(f.coeffs()))
    ]


@lru_cache(maxsize=256)
def _roots(coefficients: tuple[fmpq, ...]) -> list[Root]:
    roots = (z for z, _ in polynomial_roots(fmpq_poly(list(coefficients))))
    return [Root(z, 1, z.imag == 0) for z in roots if z.imag >= 0]


class Expansion:
    """Sequences of exact numbers, each from `first` on a sum of terms in these roots.

    Each root must occur to its full multiplicity in one of them. `values(s)` gives their terms.
    They are enclosed divided by the dominant term's size, which is positive and the same for all.
    """

    def __init__(self, roots: list[Root], first: int, values: Callable[[int], list[Any]]) -> None:
        self.first = first
        moduli = [abs(root.value) for root in roots]
        self.modulus: Number = maximum(moduli)
        self._is_top = [x is self.modulus or x == self.modulus for x in moduli]
        self.power = max(root.multiplicity for root, top in zip(roots, self._is_top) if top) - 1
        self._roots = roots
        # A term for each root, each power of s + 1, and each of the cosine and the sine.
        self._terms = [
            (i, k, part)
            for i, root in enumerate(roots)
            for k in range(root.multiplicity)
            for part in range(2 - root.is_real)
        ]
        leading = [n for n, (i, k, _) in enumerate(self._terms) if self._dominates(i, k)]
        times = range(first, first + len(self._terms))
        exact = [values(s) for s in times]
        for self.bits in precisions(2 * _BITS):
            cells = len(times) ** 2 * (len(times) + len(exact[0]))
            budget.require("expanding a sequence", seconds=cells * costs.ball(self.bits))
            with precision(self.bits):
                top = ball(self.modulus, self.bits)
                logs = [_log(root, self.bits) for root in roots]
                self._decays = [
                    arb(0) if t else z.real - top.log() for z, t in zip(logs, self._is_top)
                ]
                self._angles = [z.imag for z in logs]
                scaled = [
                    [ball(x, self.bits) / scale for x in row]
                    for row, scale in zip(exact, (top**s * (s + 1) ** self.power for s in times))
                ]
                try:
                    basis = arb_mat([self._basis(s, s, {}) for s in times])
                    self._coefficients = basis.solve(arb_mat(scaled))
                except ZeroDivisionError:
                    continue
                table = self._coefficients.tolist()
                size = max(x.abs_lower() for n in leading for x in table[n])
                if all(x.rad() < size / 2**_BITS for row in table for x in row):
                    break

    def _dominates(self, i: int, k: int) -> bool:
        return self._is_top[i] and k == self.power

    def over(self, low: int, high: int | None, arcs: dict[int, arb] | None = None) -> list[arb]:
        """Enclose each sequence for all s from low to high, or on for ever. Work at `bits`."""
        return list((arb_mat([self._basis(low, high, arcs or {})]) * self._coefficients).entries())

    def limit(self) -> list[arb]:
        """Enclose all the values that the sequences come back to for ever."""
        basis = zip(self._terms, self._basis(self.first, None, {}))
        kept = [x if self._dominates(i, k) else 0 for (i, k, _), x in basis]
        return list((arb_mat([kept]) * self._coefficients).entries())

    def is_settled(self, low: int, test: Callable[[list[arb]], bool | None]) -> bool:
        """Whether a test, which gives None on balls too wide, is passed for all s from low on.

        The angle of each dominant root that turns is cut into arcs, as if they were unrelated.
        """
        turning = [i for i, root in enumerate(self._roots) if root.turns]
        pending = [
            {i: (0.5, 0.5) for i in turning if self._dominates(i, self._roots[i].multiplicity - 1)}
        ]
        for _ in range(1 + _MOST_ARCS // (1 + self._coefficients.ncols() // 20)):
            arcs = pending.pop()
            angles = {i: 2 * arb.pi() * arb(*arc) for i, arc in arcs.items()}
            passed = test(self.over(low, None, angles))
            if not passed:
                widest = max(arcs, key=lambda i: arcs[i][1], default=None)
                if passed is False or widest is None or arcs[widest][1] < 2**-24:
                    return False
                middle, half = arcs[widest][0], arcs[widest][1] / 2
                pending += [arcs | {widest: (middle + side * half, half)} for side in (-1, 1)]
            if not pending:
                return True
        return False

    def _basis(self, low: int, high: int | None, arcs: dict[int, arb]) -> list[arb]:
        span = arb(low) if high is None else arb(low).union(arb(high))
        found = []
        for i, k, part in self._terms:
            size = self._size(k - self.power, self._decays[i], low, high)
            if not self._roots[i].turns:
                found.append(size)
            elif high is None and i not in arcs:
                found.append(size * arb(0, 1))
            else:
                angle = arcs[i] if high is None else self._angles[i] * span
                found.append(size * (angle.sin() if part else angle.cos()))
        return found

    @staticmethod
    def _size(power: int, decay: arb, low: int, high: int | None) -> arb:
        """Enclose (s + 1)^power exp(decay s), which is 1 or tends to 0."""

        def at(first: int, second: int) -> arb:
            return arb(first + 1) ** power * (decay * second).exp()

        if high == low or (power == 0 and decay.is_zero()):
            return at(low, low)
        if power <= 0 or decay * (low + 1) + power < 0:
            return at(low, low).union(arb(0) if high is None else at(high, high))
        return arb(0, "inf") if high is None else at(low, high).union(at(high, low))


def _log(root: Root, bits: int) -> acb:
    z = acb(ball(root.value, bits))
    return acb(abs(z).log(), z.arg() if not root.is_real else arb.pi() * root.turns)


def final_sign(
    terms: Sequence[fmpq],
    less: tuple[Root, Callable[[int], Number]] | None = None,
    recurrence: fmpq_poly | None = None,
) -> tuple[int, float]:
    """The sign in which a sequence ends, and an index from which it has it, or infinity.

    Its order is below half the number of terms, unless its least `recurrence` is given. `less` is
    taken from it: a sequence with one root, which may be any positive number.
    """
    if recurrence is None:
        half = len(terms) // 2
        recurrence = least_recurrence([terms[s : s + half + 1] for s in range(half + 1)])
    first, roots = roots_of(recurrence)
    values = [[x] for x in terms]

    def value(s: int) -> Any:
        return export(continued(values, recurrence, s)[0]) - (less[1](s) if less else 0)

    if less:
        new = less[0]
        roots, own = without(roots, new.value)
        count = max(own, new.multiplicity)
        # The operator without one factor (shift - root) leaves the root's highest term alone.
        operator: list[Any] = list(map(export, recurrence.coeffs()))
        while own == new.multiplicity and count:
            operator = _divided(operator, new.value)
            if sum(c * value(first + k) for k, c in enumerate(operator)) != 0:
                break
            count -= 1
        roots += [Root(new.value, count)] if count else []
    if not roots:
        return 0, first
    expansion = Expansion(roots, first, lambda s: [value(s)])
    with precision(expansion.bits):
        side = 1 if expansion.limit()[0].mid() > 0 else -1

        def test(balls: list[arb]) -> bool | None:
            return is_positive(side * balls[0])

        if expansion.is_settled(first + 2**_DOUBLINGS, test):
            lows = (first + 2**k - 1 for k in range(_DOUBLINGS + 1))
            return side, next((s for s in lows if expansion.is_settled(s, test)), math.inf)
    return side, math.inf


def _divided(polynomial: list[Any], root: Number) -> list[Any]:
    """The quotient by z - root, with the lowest coefficient first."""
    quotient = [polynomial[-1]]
    for c in polynomial[-2:0:-1]:
        quotient.append(c + root * quotient[-1])
    return quotient[::-1]
