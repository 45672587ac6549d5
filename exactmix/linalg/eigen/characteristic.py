"""The factored characteristic polynomial of a rational matrix whose rows add up to at most 1.

It is put together from its images modulo primes. A sparse matrix gives its minimal polynomial
far sooner (Wiedemann's method), above all when symmetry repeats its eigenvalues. That polynomial
is only a guess until it has been shown to vanish at the matrix.
"""

import math
from collections.abc import Callable, Iterator
from itertools import chain, pairwise
from typing import Any

import numpy as np
from flint import fmpq, fmpz, fmpz_mat, fmpz_mod_poly_ctx, fmpz_poly, nmod_mat, nmod_poly

from exactmix import budget
from exactmix.linalg.modular import PRIME_BITS, falling_primes, with_residue
from exactmix.linalg.sparse import SparseMatrix
from exactmix.numbers.sums import least_common_multiple
from exactmix.once import once

# Up to this size FLINT is done before the primes are found.
_SMALL = 30
_FEW_ROOTS = 32
_COLUMNS_AT_ONCE = 64


class Characteristic:
    """The irreducible factors of det(x I - P), with what can be learnt without them."""

    def __init__(self, matrix: SparseMatrix) -> None:
        self.matrix = matrix
        self._nullities: dict[fmpq, int] = {}

    @once
    def denominator(self) -> int:
        """A rational eigenvalue times this is an algebraic integer, and so an integer."""
        return least_common_multiple(self.matrix.denominators)

    @once
    def factors(self) -> list[tuple[fmpz_poly, int]]:
        """The primitive irreducible factors with their multiplicities."""
        size = self.matrix.size
        job = f"the characteristic polynomial on {size:,} states"
        hint = "The gaps of a reversible chain do not need it"
        budget.require(job, seconds=self.seconds, memory=size * self._bits(size), hint=hint)
        if self._is_tridiagonal:
            return _factor(self._by_recurrence())
        if self._is_small:
            return _factor(self.matrix.to_fmpq_mat().charpoly().numer())
        if self._sparse_seconds < self._dense_seconds and (factors := self._by_krylov()):
            return factors
        budget.require(job, seconds=self._dense_seconds, hint=hint)
        return _factor(self._reconstruct(self.modulo, size, PRIME_BITS))

    @once
    def seconds(self) -> float:
        """An estimate of the time that `factors` takes."""
        size = self.matrix.size
        if self._is_tridiagonal:
            return self._factoring_seconds(size)
        if self._is_small:
            return 1e-10 * size**3 * self._bits(size)
        return min(self._sparse_seconds, self._dense_seconds)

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
        self.matrix.require_dense(16)
        dense = nmod_mat(size, size, prime)
        for i, j, value in zip(self._rows, self.matrix.columns, self._residues(prime)):
            dense[i, j] = value
        return dense.charpoly()

    def nullity(self, value: fmpq) -> int:
        """Return the dimension of the eigenspace of a rational number."""
        if value in self._nullities:
            return self._nullities[value]
        matrix, size = self.matrix, self.matrix.size
        bits = max(matrix.denominators).bit_length() + value.height_bits()
        budget.require(
            f"an eigenspace on {size:,} states",
            seconds=size**3 * (1e-9 + 2e-10 * bits),
            memory=48 * size**2,
        )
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
    def _is_tridiagonal(self) -> bool:
        return all(-1 <= i - j <= 1 for i, j in zip(self._rows, self.matrix.columns))

    @property
    def _is_small(self) -> bool:
        return self.matrix.size <= _SMALL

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

    def _factoring_seconds(self, degree: int) -> float:
        return 2e-9 * degree**2 * (degree + self._bits(degree) / 8)

    @once
    def _dense_seconds(self) -> float:
        size = self.matrix.size
        images = self._bits(size) / PRIME_BITS + 1
        return 1e-9 * size**3 * images + self._factoring_seconds(size)

    @once
    def _sparse_bits(self) -> int:
        """The length of a prime at which a row or a column times a vector stays within 63 bits."""
        longest = max(np.bincount(ends).max() for ends in (self._rows, self.matrix.columns))
        return min(26, (63 - int(longest).bit_length()) // 2)

    @once
    def _sparse_seconds(self) -> float:
        size, entries = self.matrix.size, len(self.matrix.columns)
        step = 1e-9 * (entries + 6 * size)
        degree = self._degree
        images = self._bits(degree) / self._sparse_bits + 1
        seconds = images * (2 * degree * (2e-5 + step) + 3e-7 * entries)
        if degree < size:
            checks = degree * (self.denominator.bit_length() + 1) / self._sparse_bits + 1
            seconds += checks * degree * (2e-5 + step * len(self._generators))
            seconds += min(degree * size * step, 1e-9 * size**3)
        return seconds + self._factoring_seconds(degree)

    @once
    def _degree(self) -> int:
        """A guess at the degree of the minimal polynomial: the size, if that takes too long."""
        most = min(self.matrix.size, max(16, 10**9 // len(self.matrix.columns) // 8))
        prime, bound = next(self.primes(self._sparse_bits)), 16
        while True:
            degree = int(self._recurrence(prime, 2 * bound + 8).degree())
            if degree <= bound:
                return degree
            if bound >= most:
                return self.matrix.size
            bound = min(4 * bound, most)

    def _by_recurrence(self) -> fmpz_poly:
        matrix, before, last = self.matrix, fmpz_poly(), fmpz_poly([1])
        for i, denominator in enumerate(matrix.denominators):
            coupling = matrix.numerator(i, i - 1) * matrix.numerator(i - 1, i) if i else 0
            diagonal = fmpz_poly([-matrix.numerator(i, i), denominator])
            before, last = last, diagonal * last - coupling * before
        return last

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

    def _by_krylov(self) -> list[tuple[fmpz_poly, int]] | None:
        size, degree = self.matrix.size, self._degree
        minimal = self._reconstruct(
            lambda p: self._recurrence(p, 2 * degree), degree, self._sparse_bits
        )
        if minimal.degree() != degree:
            return None
        if degree == size:
            # A recurrence of full length can only be the characteristic polynomial.
            return _factor(minimal)
        return self._count(minimal) if self._annihilates(minimal) else None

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

    def _count(self, minimal: fmpz_poly) -> list[tuple[fmpz_poly, int]]:
        """Read multiplicities off m c' / c, where c is the characteristic polynomial."""
        size, factors = self.matrix.size, _factor(minimal)
        radical: fmpz_poly = math.prod(factor for factor, _ in factors)
        minimal = math.prod(factor**power for factor, power in factors)
        for prime in self.primes(self._sparse_bits):
            if nmod_poly(radical, prime).gcd(nmod_poly(radical.derivative(), prime)).is_one():
                break
        whole = nmod_poly(minimal, prime)
        if minimal.degree() * (len(self.matrix.columns) + 6 * size) < size**2:
            traces = self._horner(minimal, prime, list(range(size)))[1]
            weighted = nmod_poly(traces[-2::-1].tolist(), prime)
        else:
            characteristic = self.modulo(prime)
            weighted = whole * characteristic.derivative() // characteristic
        counted = []
        for factor, power in factors:
            reduced = nmod_poly(factor, prime)
            single = whole // reduced * reduced.derivative() % reduced**power
            found = weighted % reduced**power
            count = found.leading_coefficient() / single.leading_coefficient()
            counted.append((factor, int(count)))
        return counted


def _factor(polynomial: fmpz_poly) -> list[tuple[fmpz_poly, int]]:
    return list(polynomial.factor()[1])
