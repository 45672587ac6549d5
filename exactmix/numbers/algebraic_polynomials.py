"""Exact facts about an algebraic expression: is it zero, is it rational, what is its polynomial."""

from collections.abc import Sequence

from flint import fmpq, fmpq_mat, fmpq_mpoly_ctx, fmpq_poly, fmpz_poly

from exactmix import budget
from exactmix.numbers import real_arithmetic as arithmetic, real_decisions as decisions
from exactmix.numbers.algebraic_terms import (
    Element,
    Reduction,
    Term,
    chosen_operands,
    degree_bound,
    modulus,
)
from exactmix.numbers.balls import precision
from exactmix.numbers.rational import from_fmpq, to_fmpq
from exactmix.numbers.real_nodes import Node, Value, as_node, enclose, fold

# A tie between numbers from several fields may have this many times the limit on a degree.
_DEGREE_ALLOWANCE = 50


def is_algebraic_zero(node: Node) -> bool:
    """Decide whether an algebraic expression is zero, or raise `TooLarge`."""
    reduction = Reduction()
    term = reduction.term(node)
    if isinstance(term, Element):
        return bool(term.polynomial.is_zero())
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


def as_rational(node: Node) -> fmpq | None:
    """Return the value of an algebraic expression if it is rational, and otherwise None."""
    term = Reduction().term(node)
    if isinstance(term, Element):
        return term.polynomial[0] if term.generator == 1 else None
    # A rational value has a denominator of at most 2**below, and only one such is this close.
    below = term.size.below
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
        return () if isinstance(reduction.term(node), Element) else chosen_operands(node)

    def combine(node: Node, polynomials: list[fmpz_poly]) -> fmpz_poly:
        term: Term = reduction.term(node)
        if isinstance(term, Element):
            return _element_polynomial(term)
        return _factor_at(_annihilator(node, polynomials), node)

    return fold(as_node(value), combine, operands)


def _element_polynomial(element: Element) -> fmpz_poly:
    polynomial, minimal = element.polynomial, modulus(element.generator)
    if polynomial.degree() <= 0:
        return fmpq_poly([-polynomial[0], 1]).numer()
    if polynomial.degree() == 1:
        return _primitive(minimal(fmpq_poly([-polynomial[0], 1]) / polynomial[1]))
    degree = minimal.degree()
    height = polynomial.numer().height_bits() + degree * minimal.numer().height_bits()
    budget.require("a minimal polynomial", seconds=degree**4 * height // 10**11)
    entries = []
    for _ in range(degree):
        entries += [polynomial[index] for index in range(degree)]
        polynomial = polynomial.left_shift(1) % minimal
    power = fmpq_mat(degree, degree, entries).charpoly()
    return _primitive(power // power.gcd(power.derivative()))


def _primitive(polynomial: fmpq_poly) -> fmpz_poly:
    return (polynomial / polynomial.leading_coefficient()).numer()


def _annihilator(node: Node, polynomials: list[fmpz_poly]) -> fmpq_poly:
    """Return a polynomial that has the node as a root, given those of its operands."""
    op, data, first = node.op, node.data, fmpq_poly(polynomials[0])
    if op in ("enclosure", "max"):
        return first
    if op == "abs":
        return first * first(fmpq_poly([0, -1]))
    if op == "affine":
        return first(fmpq_poly([-data[0], 1]) / data[1])
    context = fmpq_mpoly_ctx.get(("x", "y"))
    x, y = context.gens()

    def lifted(coefficients: Sequence[fmpq]) -> object:
        return context.from_dict({(0, power): each for power, each in enumerate(coefficients)})

    degree = first.degree() * (
        data.q if op == "pow" else polynomials[-1].degree() ** len(node.args[1:])
    )
    height = max(each.height_bits() for each in polynomials) * (abs(data.p) if op == "pow" else 1)
    budget.require(
        "a minimal polynomial", degree=int(degree), seconds=int(degree**3 * height) // 10**9
    )
    if op == "pow":
        relation = x**data.q - y**data.p if data > 0 else x**data.q * y**-data.p - 1
    elif op == "polynomial":
        relation = x - lifted(data)
    else:
        second = polynomials[1]
        relation = context.constant(0)
        for power in reversed(range(second.degree() + 1)):
            if op == "mul":
                relation = relation * x + second[power] * y ** (second.degree() - power)
            else:
                relation = relation * ((2 * x if op == "real" else x) - y) + second[power]
    terms = relation.resultant(lifted(first.coeffs()), "y").to_dict()
    result = fmpq_poly(
        [terms.get((power, 0), 0) for power in range(max(terms, default=(0,))[0] + 1)]
    )
    return result or fmpq_poly([0, 1])


def _factor_at(polynomial: fmpq_poly, node: Node) -> fmpz_poly:
    """Return the irreducible factor that vanishes at the node."""
    factors = [_primitive(factor) for factor, _ in polynomial.factor()[1]]
    ladder = decisions.rungs(node)
    while len(factors) > 1:
        bits = next(ladder)
        with precision(bits):
            point = enclose(node, bits)
            factors = [each for each in factors if not decisions.excludes_zero(each(point))]
    return factors[0]
