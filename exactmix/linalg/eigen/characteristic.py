"""The factored characteristic polynomial of a rational matrix whose rows add up to at most 1.

It is put together from its images modulo primes. A sparse matrix gives its minimal polynomial
far sooner (Wiedemann's method), above all when symmetry repeats its eigenvalues. That polynomial
is only a guess until it has been shown to vanish at the matrix.
"""

import math
from collections.abc import Callable, Iterator
from functools import reduce
from itertools import chain, pairwise
from operator import mul
from typing import Any, cast

import numpy as np
from flint import fmpq, fmpz, fmpz_mat, fmpz_mod_poly_ctx, fmpz_poly, nmod_mat, nmod_poly

from exactmix import budget
from exactmix.linalg.eigen import estimates
from exactmix.linalg.eigen.trees import tree_polynomial
from exactmix.linalg.graphs.connectivity import tree_parents
from exactmix.linalg.modular import PRIME_BITS, centred, falling_primes, with_residue
from exactmix.linalg.sparse import SparseMatrix
from exactmix.numbers.kernel.rationals import least_common_multiple
from exactmix.once import once

Factors = list[tuple[fmpz_poly, int]]

# Up to this size FLINT is done before the other routes have been estimated.
_MOST_FOR_FLINT = 30
_FEW_ROOTS = 32
# With a longer denominator, residues would pass for rational roots by chance.
_MOST_BITS_OF_ROOTS = 48
# The guess at the degree of the minimal polynomial may visit so many entries.
_MOST_ENTRIES_PROBED = 10**9
_COLUMNS_AT_ONCE = 64


class Characteristic:
    """The irreducible factors of det(x I - P), with what can be learnt without them.

    Unless `irreducible`, the factors are whichever come with the least work.
    """

    def __init__(self, matrix: SparseMatrix, *, irreducible: bool = True) -> None:
        self.matrix, self._irreducible = matrix, irreducible
        self._nullities: dict[fmpq, int] = {}

    @once
    def denominator(self) -> int:
        """A rational eigenvalue times this is an algebraic integer, and so an integer."""
        return least_common_multiple(self.matrix.denominators)

    @once
    def parents(self) -> dict[int, int] | None:
        """The tree that the matrix lives on, if it does."""
        return tree_parents(self.matrix)

    @once
    def factors(self) -> Factors:
        """The primitive irreducible factors with their multiplicities."""
        job = f"the characteristic polynomial on {self.matrix.size:,} states"
        return budget.run_cheapest(job, self._plans)

    @property
    def plan(self) -> budget.Plan[Factors]:
        """The route that `factors` tries first."""
        return budget.cheapest(self._plans)

    @once
    def _plans(self) -> list[budget.Plan[Factors]]:
        size = self.matrix.size
        bits = self._bits(size)
        if self.parents is not None:
            seconds = estimates.factoring_seconds(size, bits)
            return [budget.Plan(self._by_recurrence, seconds, size * bits)]
        if size <= _MOST_FOR_FLINT:
            return [budget.Plan(self._by_flint, **estimates.polynomial_by_flint(size, bits))]
        return [
            budget.Plan(self._by_primes, **estimates.polynomial_by_primes(size, bits)),
            budget.Plan(self._by_krylov, self._krylov_seconds(), size * self._bits(self._degree)),
        ]

    def has_few_roots(self) -> bool:
        """Guess quickly whether few eigenvalues are distinct, as in a very symmetric graph."""
        prime = next(self.primes(self._sparse_bits))
        return bool(self._recurrence(prime, 2 * _FEW_ROOTS + 8).degree() <= _FEW_ROOTS)

    def primes(self, bits: int = PRIME_BITS) -> Iterator[int]:
        """Yield falling primes of this length that divide no denominator."""
        distinct = set(self.matrix.denominators)
        return (prime for prime in falling_primes(bits) if all(d % prime for d in distinct))

    def modulo(self, prime: int) -> nmod_poly:
        """Return the characteristic polynomial modulo a prime."""
        size = self.matrix.size
        if self.parents is not None:
            found: nmod_poly = tree_polynomial(
                self.matrix, self.parents, lambda x: nmod_poly(x, prime)
            )
            return found * (1 / found.leading_coefficient())
        self.matrix.require_dense(16)
        dense = nmod_mat(size, size, prime)
        for i, j, value in zip(self._rows, self.matrix.columns, self._residues(prime)):
            dense[i, j] = value
        return dense.charpoly()

    def nullity_need(self, value: fmpq) -> budget.Need:
        """Estimate what `nullity` needs."""
        bits = max(self.matrix.denominators).bit_length() + value.height_bits()
        return estimates.nullity(self.matrix.size, bits)

    def nullity(self, value: fmpq) -> int:
        """Return the dimension of the eigenspace of a rational number."""
        if value in self._nullities:
            return self._nullities[value]
        matrix, size = self.matrix, self.matrix.size
        budget.require(f"an eigenspace on {size:,} states", **self.nullity_need(value))
        shifted = fmpz_mat(size, size)
        for i, j, numerator in zip(self._rows, matrix.columns, matrix.numerators):
            shifted[i, j] = numerator * value.q
        for i, denominator in enumerate(matrix.denominators):
            shifted[i, i] -= denominator * value.p
        return self._nullities.setdefault(value, size - int(shifted.rank()))

    @once
    def _rows(self) -> list[int]:
        """As `entry_rows`, without the overhead of numpy on small matrices."""
        spans = enumerate(pairwise(self.matrix.starts))
        return [i for i, (start, end) in spans for _ in range(start, end)]

    @once
    def _row_scale(self) -> int:
        return int(math.prod(map(fmpz, self.matrix.denominators)))

    def _scale(self, degree: int) -> int:
        """Return a common denominator for the coefficients of any monic factor of this degree."""
        product = self._row_scale
        return int(fmpz(product).gcd(pow(fmpz(self.denominator), degree, product)))

    def _bits(self, degree: int) -> int:
        """Bound the length of such coefficients once they are cleared: no root exceeds 1."""
        by_rows = sum((denominator - 1).bit_length() for denominator in self.matrix.denominators)
        return min(by_rows, degree * (self.denominator - 1).bit_length()) + degree + 2

    @once
    def _sparse_bits(self) -> int:
        """The length of a prime at which a row or a column times a vector stays within 63 bits."""
        longest = max(np.bincount(ends).max() for ends in (self._rows, self.matrix.columns))
        return min(26, (63 - int(longest).bit_length()) // 2)

    def _krylov_seconds(self) -> float:
        size, entries, degree = self.matrix.size, len(self.matrix.columns), self._degree
        images = self._bits(degree) / self._sparse_bits + 1
        seconds = images * estimates.recurrence_seconds(size, entries, degree)
        if degree < size:
            checks = degree * (self.denominator.bit_length() + 1) / self._sparse_bits + 1
            step = estimates.sparse_step_seconds(size, entries, len(self._generators))
            seconds += checks * degree * step + min(self._counting_seconds(degree))
        return seconds + estimates.factoring_seconds(degree, self._bits(degree))

    def _counting_seconds(self, degree: int) -> tuple[float, float]:
        """Estimate the multiplicities from traces, and from one dense image."""
        size, entries = self.matrix.size, len(self.matrix.columns)
        by_traces = degree * estimates.sparse_step_seconds(size, entries, size)
        return by_traces, estimates.image_seconds(size)

    @once
    def _degree(self) -> int:
        """A guess at the degree of the minimal polynomial: the size, if that takes too long."""
        most = min(self.matrix.size, max(16, _MOST_ENTRIES_PROBED // len(self.matrix.columns) // 8))
        prime, bound = next(self.primes(self._sparse_bits)), 16
        while True:
            degree = int(self._recurrence(prime, 2 * bound + 8).degree())
            if degree <= bound:
                return degree
            if bound >= most:
                return self.matrix.size
            bound = min(4 * bound, most)

    def _by_flint(self) -> Factors:
        return self._split(self.matrix.to_fmpq_mat().charpoly().numer())

    def _by_primes(self) -> Factors:
        return self._split(self._reconstruct(self.modulo, self.matrix.size, PRIME_BITS))

    def _by_recurrence(self) -> Factors:
        return self._split(tree_polynomial(self.matrix, self.parents or {}, fmpz_poly))

    def _residues(self, prime: int) -> list[int]:
        inverses = [pow(denominator, -1, prime) for denominator in self.matrix.denominators]
        return [x * inverses[i] % prime for i, x in zip(self._rows, self.matrix.numerators)]

    def _sparse_modulo(self, prime: int) -> Any:
        reduced = self.matrix.pattern.copy()
        reduced.data = np.array(self._residues(prime), np.int64)
        return reduced

    def _recurrence(self, prime: int, terms: int) -> nmod_poly:
        """Return the shortest recurrence of u P^k v modulo a prime, for random u and v."""
        step, random = self._sparse_modulo(prime), np.random.default_rng(prime)
        row, column = random.integers(2**16, size=(2, self.matrix.size))
        sequence = []
        for _ in range(terms):
            sequence.append(int(row @ column) % prime)
            column = step @ column % prime
        return nmod_poly(list(map(int, fmpz_mod_poly_ctx(prime).minpoly(sequence).coeffs())), prime)

    def _reconstruct(self, image: Callable[[int], nmod_poly], degree: int, bits: int) -> fmpz_poly:
        """Put a monic factor together by Chinese remaindering. Zero means unlucky images."""
        scale, modulus, whole, misses = self._scale(degree), 1, fmpz_poly(), 0
        needed, primes = self._bits(degree), self.primes(bits)
        while modulus.bit_length() <= needed:
            prime = next(primes)
            residue = image(prime)
            if residue.degree() != degree:
                if (misses := misses + 1) > 8:
                    return fmpz_poly()
                continue
            whole = with_residue(whole, modulus, residue * (scale % prime))
            modulus *= prime
        return whole

    def _by_krylov(self) -> Factors:
        size, degree = self.matrix.size, self._degree
        minimal = self._reconstruct(
            lambda p: self._recurrence(p, 2 * degree), degree, self._sparse_bits
        )
        if minimal.degree() != degree:
            raise budget.Declined
        if degree == size:
            # A recurrence of full length can only be the characteristic polynomial.
            return self._split(minimal)
        if not self._annihilates(minimal):
            raise budget.Declined
        return self._count(minimal)

    @once
    def _generators(self) -> list[int]:
        """Return indices whose unit rows, with their images under powers of P, span all rows.

        If e_i and all but one of the unit rows that e_i P involves are spanned, so is the last.
        """
        size = self.matrix.size
        unknown = [set(self.matrix.successors(i)) for i in range(size)]
        predecessors = self.matrix.predecessors()
        spanned, chosen = [False] * size, []
        for seed in range(size):
            if not spanned[seed]:
                chosen.append(seed)
            pending = [seed]
            while pending:
                j = pending.pop()
                if not spanned[j]:
                    spanned[j] = True
                    for i in chain(predecessors[j], [j]):
                        unknown[i].discard(j)
                        if spanned[i] and len(unknown[i]) == 1:
                            pending += unknown[i]
        return chosen

    def _horner(self, polynomial: fmpz_poly, prime: int, indices: list[int]) -> tuple[bool, Any]:
        """Evaluate some rows of a polynomial at P modulo a prime.

        Return whether they vanish, and their share of the trace at each step, highest first.
        """
        step = self._sparse_modulo(prime).T.tocsr()
        coefficients = [int(c % prime) for c in reversed(polynomial.coeffs())]
        vanishes, traces = True, np.zeros(len(coefficients), np.int64)
        for start in range(0, len(indices), _COLUMNS_AT_ONCE):
            batch = np.array(indices[start : start + _COLUMNS_AT_ONCE])
            diagonal = batch, np.arange(len(batch))
            values = np.zeros((self.matrix.size, len(batch)), np.int64)
            for k, coefficient in enumerate(coefficients):
                values = step @ values
                values[diagonal] += coefficient
                values -= values // prime * prime
                traces[k] += values[diagonal].sum()
            vanishes &= not values.any()
        return vanishes, traces

    def _annihilates(self, polynomial: fmpz_poly) -> bool:
        """Decide whether the polynomial vanishes at P, from enough primes to bound the entries."""
        bound = sum(map(abs, polynomial.coeffs())) * fmpz(self.denominator) ** polynomial.degree()
        modulus, primes = 1, self.primes(self._sparse_bits)
        while modulus <= bound:
            prime = next(primes)
            if not self._horner(polynomial, prime, self._generators)[0]:
                return False
            modulus *= prime
        return True

    def _count(self, minimal: fmpz_poly) -> Factors:
        """Read multiplicities off m c' / c, where c is the characteristic polynomial."""
        size, factors = self.matrix.size, self._factor(minimal)
        radical = reduce(mul, (factor for factor, _ in factors))
        minimal = reduce(mul, (factor**power for factor, power in factors))
        for prime in self.primes(self._sparse_bits):
            if nmod_poly(radical, prime).gcd(nmod_poly(radical.derivative(), prime)).is_one():
                break
        whole = nmod_poly(minimal, prime)

        def by_traces() -> nmod_poly:
            traces = self._horner(minimal, prime, list(range(size)))[1]
            return nmod_poly(traces[-2::-1].tolist(), prime)

        def by_image() -> nmod_poly:
            characteristic = self.modulo(prime)
            return whole * characteristic.derivative() // characteristic

        plans = map(budget.Plan, (by_traces, by_image), self._counting_seconds(minimal.degree()))
        weighted = budget.run_cheapest(f"the multiplicities on {size:,} states", plans)
        counted = []
        for factor, power in factors:
            reduced = nmod_poly(factor, prime)
            single = whole // reduced * reduced.derivative() % reduced**power
            found = weighted % reduced**power
            count = found.leading_coefficient() / single.leading_coefficient()
            counted.append((factor, int(count)))
        return counted

    def _split(self, whole: fmpz_poly) -> Factors:
        return self._factor(whole) if self._irreducible else [(whole, 1)]

    def _factor(self, polynomial: fmpz_poly) -> Factors:
        """Factor a divisor of the polynomial, taking out first the linear factors that slow FLINT.

        A rational root times the denominator is a short integer, which shows modulo a long prime.
        """
        scale, linear = self.denominator, Factors()
        if polynomial.degree() > _MOST_FOR_FLINT and scale.bit_length() < _MOST_BITS_OF_ROOTS:
            prime = next(p for p in self.primes() if polynomial.leading_coefficient() % p)
            for root, count in cast(Any, nmod_poly(polynomial, prime)).roots():
                value = fmpq(centred(fmpz(int(root * scale)), fmpz(prime)), scale)
                linear += [(fmpz_poly([-value.p, value.q]), count)] * (abs(value) <= 1)
            rest, remainder = divmod(polynomial, _product([f**count for f, count in linear]))
            polynomial, linear = (rest, linear) if remainder.is_zero() else (polynomial, [])
        return linear + list(polynomial.factor()[1])


def _product(factors: list[fmpz_poly]) -> fmpz_poly:
    half = len(factors) // 2
    return (
        _product(factors[:half]) * _product(factors[half:])
        if half
        else math.prod(factors, start=fmpz_poly([1]))
    )
