"""Exact eigenfunctions, and the spectral decomposition of a reversible chain."""

from collections.abc import Callable, Sequence
from functools import cache, partial, reduce
from operator import add
from typing import Any, cast

from flint import fmpq

from exactmix import budget
from exactmix.analyses.properties import is_reversible
from exactmix.analyses.quadratic import read_stationary
from exactmix.analyses.registry import quantity
from exactmix.analyses.spectral.collisions import poles
from exactmix.analyses.spectral.generators import of_rates, rate_of
from exactmix.analyses.spectral.spectrum import characteristic_factors, roots_with_factors
from exactmix.analyses.spectral.values import AT_ONE, ByEigenvalue
from exactmix.budget import costs
from exactmix.chain.caching import cached
from exactmix.chain.core import Chain
from exactmix.chain.results import Matrix, Vector
from exactmix.errors import Advice, InvalidInput, Undefined
from exactmix.linalg.eigen.characteristic_symbolic import Monic
from exactmix.linalg.eigen.polynomials import Polynomial, as_rational, inverse_modulo
from exactmix.linalg.eigen.resolvent import Column, Resolvent, subtract_multiple
from exactmix.numbers.public.elementary import sqrt
from exactmix.numbers.public.pending import OneOrAll
from exactmix.numbers.public.roots import evaluate_at
from exactmix.numbers.public.scalars import ComplexNumber, Number, Scalar, export, is_symbolic

__all__ = ["eigenbasis", "eigenfunctions", "spectral_decomposition"]


class OnDemand(Sequence[Any]):
    """A tuple whose items are computed when they are first read."""

    def __init__(self, length: Callable[[], int], item: Callable[[int], Any]) -> None:
        self._length, self._item = length, cache(item)

    def __len__(self) -> int:
        return self._length()

    def __getitem__(self, index: Any) -> Any:
        places = range(len(self))[index]
        return self._item(places) if isinstance(places, int) else tuple(map(self._item, places))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and tuple(self) == tuple(other)

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (tuple(self),)

    def __repr__(self) -> str:
        return repr(tuple(self))

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        printer.pretty(tuple(self))


def matrix_on_demand(chain: Chain, entry: Callable[[int, int], Any], terms: int) -> Matrix:
    """Return a matrix on the states whose entries, of so many terms, are computed when read."""
    size = chain.space.__len__

    def row(i: int) -> OnDemand:
        return OnDemand(size, partial(entry, i))

    def every() -> list[OnDemand]:
        count = size() ** 2 * terms
        job = f"writing out all {size() ** 2:,} entries"
        advice = "One entry or one row of the matrix costs far less"
        columns = resolvent(chain, False).need(size())
        seconds, memory = columns["seconds"] + count * costs.SYMPY, columns["memory"] + 200 * count
        budget.require(job, seconds=seconds, memory=memory, hint=advice)
        return list(map(rows, range(size())))

    rows = cache(row)
    return Matrix(chain.space, chain.space, OneOrAll(size(), rows, every))


@cached
def resolvent(chain: Chain, left: bool = False) -> Resolvent:
    """Return the resolvent of P, or of its transpose."""
    matrix = chain.matrix.transposed() if left else chain.matrix
    return Resolvent(matrix, characteristic_factors(chain), is_reversible(chain))


def value_at(element: Polynomial, root: ComplexNumber) -> Any:
    """Return the public number that an element of a number field is at one root."""
    coefficients = element.coeffs()
    if len(coefficients) < 2:
        return export(sum(coefficients, fmpq()))
    if not is_symbolic(root) and (rational := as_rational(coefficients)) is not None:
        return evaluate_at(rational, root)
    point, *numbers = _alike([root, *map(export, reversed(coefficients))])
    return reduce(lambda total, coefficient: total * point + coefficient, numbers)


def _alike(numbers: list[ComplexNumber]) -> list[Any]:
    """Turn all into sympy expressions if one has a parameter, so that they mix."""
    if not any(map(is_symbolic, numbers)):
        return numbers
    import sympy

    return [sympy.sympify(number, strict=True) for number in numbers]


@quantity(rates=of_rates)
def eigenfunctions(chain: Chain, left: bool = False) -> ByEigenvalue[Sequence[Vector]]:
    """Return for each eigenvalue a basis of the functions f with P f = lambda f.

    With `left`, they solve f P = lambda f. A basis is in reduced echelon form, so each function
    begins with 1. It is shorter than the multiplicity where P is defective. Only the eigenspaces
    that are read are computed. A function that would have a pole at a valid value of the
    parameters is multiplied by the polynomial that vanishes there. For a `RateChain`, Q stands
    for P.

    >>> [f.to_list() for f in em.eigenfunctions(em.families.ehrenfest(2))[0]]
    [[Fraction(1, 1), Fraction(0, 1), Fraction(-1, 1)]]
    """

    def basis(root: ComplexNumber, factor: Monic) -> OnDemand:
        columns = partial(_eigenvectors, chain, factor, bool(left))
        return OnDemand(lambda: len(columns()), lambda k: _vector(chain, columns()[k], root))

    return ByEigenvalue((root, basis(root, factor)) for root, factor in roots_with_factors(chain))


@cached
def _eigenvectors(chain: Chain, factor: Monic, left: bool) -> Sequence[Column]:
    return [_without_poles(chain, column) for column in resolvent(chain, left).eigenvectors(factor)]


def _without_poles(chain: Chain, column: Column) -> Column:
    """Return a multiple of a function that has a value at every valid value of the parameters."""
    while cases := poles(chain, column):
        column = [entry * cases[0].polynomial for entry in column]
    return column


def _vector(
    chain: Chain, column: Column, root: ComplexNumber, norm: Number | None = None
) -> Vector:
    def entry(i: int) -> Any:
        value = value_at(column[i], root)
        if norm is None:
            return value
        above, below = _alike([value, norm])
        return above / below

    return Vector(chain.space, OnDemand(column.__len__, entry))


@quantity(rates=of_rates)
def spectral_decomposition(chain: Chain) -> ByEigenvalue[Matrix]:
    """Return the projector E onto each eigenspace, so that P^t is the sum of lambda^t E.

    In a reversible chain E(x, y) = pi(y) times the sum of f(x) f(y) over an orthonormal basis of
    the eigenspace. Any other chain with a basis of eigenfunctions is decomposed too. An entry
    that exists only while two eigenvalues with parameters differ is a `Piecewise` that says so.
    For a `RateChain`, exp(t Q) is the sum of exp(t lambda) E over the eigenvalues of Q.

    >>> projectors = em.spectral_decomposition(em.families.cycle(5))
    >>> sum(value**3 * projector[0, 1] for value, projector in projectors.items())
    Fraction(3, 8)
    """
    parts = resolvent(chain, False)
    for factor, count in parts.factors.items():
        if parts.exponents[factor] > 1 and len(_eigenvectors(chain, factor, False)) < count:
            raise Undefined(
                "this chain has no basis of eigenfunctions",
                Advice("em.transition_matrix at a sympy symbol t needs none", ""),
            )
        parts.require("a row of a spectral projector", factor, chain.size)
    components = cache(parts.components)

    def projector(root: ComplexNumber, factor: Monic) -> Matrix:
        def entry(i: int, j: int) -> Any:
            element = components(factor, i, j)[0]
            value, cases = value_at(element, root), poles(chain, [element])
            if not cases:
                return value
            import sympy

            apart = (sympy.Ne(case.polynomial.to_sympy(), 0) for case in cases)
            return sympy.Piecewise((value, sympy.And(*apart)))

        return matrix_on_demand(chain, entry, len(factor) - 1)

    return ByEigenvalue((x, projector(x, factor)) for x, factor in roots_with_factors(chain))


def _pairs_of_rates(pairs: Sequence[tuple[Number, Vector]], rate: Scalar) -> OnDemand:
    return OnDemand(pairs.__len__, lambda k: (rate_of(pairs[k][0], rate), pairs[k][1]))


@quantity(rates=_pairs_of_rates)
def eigenbasis(chain: Chain, *, pi: Any = None) -> Sequence[tuple[Number, Vector]]:
    """Return pairs of an eigenvalue and a real eigenfunction, orthonormal under pi and falling.

    The chain must be reversible. If it is reducible, give a positive stationary `pi`. The first
    function is the constant 1.

    >>> value, f = em.eigenbasis(em.families.ehrenfest(2))[1]
    >>> value, f.to_sympy()
    (Fraction(0, 1), Matrix([[sqrt(2), 0, -sqrt(2)]]))
    """
    if not is_reversible(chain):
        raise Undefined(
            "an orthonormal eigenbasis needs a reversible chain",
            Advice("em.eigenfunctions gives those of any chain", ""),
        )
    masses = tuple(read_stationary(chain, pi))
    if any(mass == 0 for mass in masses):
        raise InvalidInput("an orthonormal eigenbasis needs a pi that is positive at every state")
    counts = characteristic_factors(chain)
    places = [
        (x, factor, k) for x, factor in roots_with_factors(chain) for k in range(counts[factor])
    ]

    def pair(index: int) -> tuple[Number, Vector]:
        value, factor, k = places[index]
        root = cast(Number, value)
        column, square = _orthogonal(chain, masses, factor)[k]
        norm = value_at(square, root)
        if is_symbolic(norm):
            import sympy

            return root, _vector(chain, column, root, sympy.sqrt(norm))
        return root, _vector(chain, column, root, sqrt(norm))

    return OnDemand(places.__len__, pair)


@cached
def _orthogonal(
    chain: Chain, masses: tuple[Scalar, ...], factor: Monic
) -> Sequence[tuple[Column, Polynomial]]:
    """Return an orthogonal basis of an eigenspace, with the squared norms (Gram-Schmidt)."""
    parts = resolvent(chain, False)
    modulus = parts.polynomial(list(factor))
    parts.require("an orthonormal basis", factor, 30 * chain.size * parts.factors[factor] ** 2)

    def inner(first: Column, second: Column) -> Polynomial:
        return reduce(add, (a * b * mass for a, b, mass in zip(first, second, masses))) % modulus

    columns = list(_eigenvectors(chain, factor, False))
    if factor == AT_ONE:
        # These are the indicators of the classes, so the constant can stand for the first.
        columns[0] = [parts.polynomial([fmpq(1)])] * chain.size
    done: list[tuple[Column, Polynomial]] = []
    inverses: list[Polynomial] = []
    for column in columns:
        inverses += [inverse_modulo(square, modulus) for _, square in done[-1:]]
        for (other, _), inverse in zip(done, inverses):
            share = inner(column, other) * inverse % modulus
            column = subtract_multiple(column, share, other, modulus)
        column = _without_poles(chain, column)
        done.append((column, inner(column, column)))
    return done
