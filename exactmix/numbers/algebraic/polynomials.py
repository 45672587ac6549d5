"""Exact facts about an algebraic expression: is it zero, is it rational, what is its polynomial."""

import math
import operator
from collections.abc import Sequence

from flint import acb, fmpq, fmpq_poly, fmpz_poly

from exactmix import budget
from exactmix.numbers.algebraic.roots import Root
from exactmix.numbers.algebraic.terms import (
    Compound,
    Element,
    Reduction,
    chosen_operands,
    degree_bound,
    modulus,
)
from exactmix.numbers.balls import precision
from exactmix.numbers.rational import from_fmpq, to_fmpq
from exactmix.numbers.reals import arithmetic, decisions
from exactmix.numbers.reals.nodes import Node, Value, as_node, enclose, fold

# A tie between numbers from several fields may have this many times the limit on a degree.
_DEGREE_ALLOWANCE = 50


def is_algebraic_zero(node: Node) -> bool:
    """Decide whether an algebraic expression is zero, or raise `TooLarge`."""
    reduction = Reduction()
    term = reduction.term(node)
    if isinstance(term, Element):
        return bool(term.polynomial.is_zero())
    if term.is_sum and (related := _relates_two_roots(term)) is not None:
        return related
    degree = degree_bound(term.size.field)
    needed = term.size.above * (degree - 1) + term.size.below + 1
    bits = 4 * decisions.TIE_BITS
    while not decisions.excludes_zero(ball := enclose(node, bits)):
        with precision(64):
            if ball.is_finite() and abs(ball).upper().log_base(2) < -needed:
                return True
        steps = len(reduction.terms) + sum(getattr(each, "degree", 0) for each in term.size.field)
        budget.require(
            "deciding a tie between algebraic numbers",
            degree=degree // _DEGREE_ALLOWANCE,
            digits=needed // 30,
            memory=steps * needed // 4,
            seconds=min(steps * needed, 10**20) / 10**8,
        )
        bits = max(2 * bits, needed + 64) if 16 * bits > needed else 8 * bits
    return False


def _relates_two_roots(total: Compound) -> bool | None:
    """Decide a x + b y + c = 0 for two roots x and y, or return None for any other sum.

    The eigenvalues of a chain and of its lazy version are related so, at any degree.
    """
    slopes, constant = {}, fmpq()
    for part, weight in total.parts.items():
        if not isinstance(part, Element) or part.polynomial.degree() > 1:
            return None
        constant += weight * part.polynomial[0]
        if part.polynomial.degree() == 1:
            slopes[part.generator] = weight * part.polynomial[1]
    roots = [each for each in slopes if isinstance(each, Root)]
    if not len(slopes) == len(roots) == 2:
        return None
    x, y = roots
    shift, scale = -constant / slopes[y], -slopes[x] / slopes[y]
    if modulus(y)(fmpq_poly([shift, scale])) % modulus(x):
        return False
    # So shift + scale * x is y or a conjugate of y, and these lie in disjoint balls.
    bits = 64
    while True:
        with precision(bits):
            image = acb(x.ball(bits)) * scale + shift
        near = [k for k, each in enumerate(y.family.balls) if image.overlaps(acb(each))]
        if len(near) == 1:
            return near == [y.index]
        bits *= 2


def as_rational(node: Node) -> fmpq | None:
    """Return the value of an algebraic expression if it is rational, and otherwise None."""
    term = Reduction().term(node)
    if isinstance(term, Element):
        return term.polynomial[0] if term.generator == 1 else None
    # A rational value has a denominator of at most 2**below, and only one such is this close.
    below = term.size.below
    budget.require("deciding whether a number is rational", digits=below + term.size.above)
    for bits in decisions.rungs(node):
        ball = enclose(node, bits).real
        if ball.is_finite() and ball.rad() < fmpq(1, 4 << 2 * below):
            break
    candidate = to_fmpq(from_fmpq(ball.mid().fmpq()).limit_denominator(1 << below))
    return candidate if decisions.is_zero(arithmetic.subtract(node, candidate)) else None


def minimal_polynomial_of(value: Value) -> fmpz_poly:
    """Return the primitive irreducible polynomial, with a positive lead, of an algebraic value."""
    reduction = Reduction()

    def operands(node: Node) -> Sequence[Node]:
        term = reduction.term(node)
        if isinstance(term, Element):
            return ()
        # Every partial sum is reduced in turn.
        budget.require("a minimal polynomial", seconds=len(term.parts) ** 2 * 1e-4)
        below = chosen_operands(node)
        return below[:1] if reduction.term(below[0]) is term else below

    def combine(node: Node, polynomials: list[fmpz_poly]) -> fmpz_poly:
        term = reduction.term(node)
        if isinstance(term, Element):
            return _image(modulus(term.generator), term.polynomial)
        if node.op in ("enclosure", "max") or reduction.term(node.args[0]) is term:
            return polynomials[0]
        return _factor_at(_annihilator(node, list(map(fmpq_poly, polynomials))), node)

    return fold(as_node(value), combine, operands)


def _require_degree(degree: int, *polynomials: fmpq_poly) -> None:
    height = sum(each.numer().height_bits() + each.denom().bit_length() for each in polynomials)
    budget.require("a minimal polynomial", degree=degree)
    budget.require("a minimal polynomial", seconds=degree**3 * height / 5e8)


def _power_sums(polynomial: fmpq_poly, count: int) -> list[fmpq]:
    """Return the sums of the k-th powers of the roots, for k from 0 to `count`."""
    # They are the expansion of f' / f at infinity.
    quotient = polynomial.derivative().left_shift(count + 1) // polynomial
    return [quotient[count - k] for k in range(count + 1)]


def _from_power_sums(sums: Sequence[fmpq]) -> fmpq_poly:
    """Return the monic polynomial whose roots have these power sums, by Newton's identities."""
    falling = [fmpq(1)]
    for k in range(1, len(sums)):
        falling.append(-sum(map(operator.mul, reversed(falling), sums[1:])) / k)
    return fmpq_poly(falling[::-1])


def _image(minimal: fmpq_poly, function: fmpq_poly) -> fmpz_poly:
    """Return the minimal polynomial of a polynomial function of a root of `minimal`."""
    if function.degree() <= 0:
        return fmpq_poly([-function[0], 1]).numer()
    if function.degree() == 1:
        return _primitive(minimal(fmpq_poly([-function[0], 1]) / function[1]))
    degree = minimal.degree()
    _require_degree(degree, minimal, function)
    traces, power, sums = _power_sums(minimal, degree), fmpq_poly([1]), []
    for _ in range(degree + 1):
        sums.append(sum(map(operator.mul, power.coeffs(), traces), fmpq(0)))
        power = power * function % minimal
    repeated = _from_power_sums(sums)
    return _primitive(repeated // repeated.gcd(repeated.derivative()))


def _primitive(polynomial: fmpq_poly) -> fmpz_poly:
    return (polynomial / polynomial.leading_coefficient()).numer()


def _annihilator(node: Node, polynomials: list[fmpq_poly]) -> fmpq_poly:
    """Return a polynomial that has the node as a root, given those of its operands."""
    op, data, first = node.op, node.data, polynomials[0]
    if op == "abs":
        return first * first(fmpq_poly([0, -1]))
    if op in ("affine", "polynomial"):
        return fmpq_poly(_image(first, fmpq_poly(list(data)) % first))
    if op == "pow":
        _require_degree(first.degree() * int(data.q), first)
        base = first if data > 0 else fmpq_poly(first.coeffs()[::-1])
        budget.require("a minimal polynomial", degree=int(abs(data.p)))
        raised = _image(base, fmpq_poly([1]).left_shift(int(abs(data.p))) % base)
        return fmpq_poly(raised.inflate(int(data.q)))
    degree = first.degree() * polynomials[1].degree()
    _require_degree(degree, *polynomials)
    left, right = (_power_sums(each, degree) for each in polynomials)
    if op == "mul":
        return _from_power_sums(list(map(operator.mul, left, right)))
    # Power sums of x + y follow the binomial theorem, which is a product of series.
    factorials = [math.factorial(k) for k in range(degree + 1)]
    series = (fmpq_poly(list(map(operator.truediv, each, factorials))) for each in (left, right))
    product = math.prod(series, start=fmpq_poly([1]))
    total = _from_power_sums([product[k] * factorials[k] for k in range(degree + 1)])
    return total(fmpq_poly([0, 2])) if op == "real" else total


def _factor_at(polynomial: fmpq_poly, node: Node) -> fmpz_poly:
    """Return the irreducible factor that vanishes at the node."""
    factors = [_primitive(factor) for factor, _ in polynomial.factor()[1]]
    return decisions.single_out(factors, node, lambda factor, ball, _: factor(ball))
