"""Polynomials as text and as sympy expressions."""

from functools import cmp_to_key, lru_cache
from typing import Any

from flint import fmpz_mpoly

from exactmix.numbers.symbolic.parameters import Ring


def quotient_text(ring: Ring, numerator: fmpz_mpoly, denominator: fmpz_mpoly) -> str:
    """Write a quotient in the grammar of `parse_expression`."""
    above, below = _text(numerator, ring), _text(denominator, ring)
    if denominator.is_one():
        return above
    if len(numerator) > 1:
        above = f"({above})"
    if len(denominator) > 1 or "*" in below.replace("**", ""):
        below = f"({below})"
    return f"{above}/{below}"


def polynomial_to_sympy(ring: Ring, polynomial: fmpz_mpoly) -> Any:
    """Return the expanded polynomial, in sympy's canonical form."""
    import sympy

    pairs = [(int(c), monomial_to_sympy(ring, powers)) for powers, c in polynomial.terms()]
    if any(each.kind != "free" for each in ring.parameters):
        return sympy.Add(*(coefficient * monomial for coefficient, monomial in pairs))
    # Distinct monomials in symbols cannot combine, and sympy is slow to find that out.
    constant = [sympy.Integer(pairs.pop()[0])] if pairs[-1][1] == 1 else []
    terms = [
        x if c == 1 else sympy.Mul(sympy.Integer(c), *sympy.Mul.make_args(x), evaluate=False)
        for c, x in sorted(pairs, key=lambda pair: pair[0])
    ]
    terms.sort(key=cmp_to_key(sympy.Basic.compare))
    return sympy.Add(*constant, *terms, evaluate=False)


@lru_cache(maxsize=1 << 14)
def monomial_to_sympy(ring: Ring, powers: tuple[int, ...]) -> Any:
    """Return the product of the generators to these powers."""
    import sympy

    return sympy.Mul(*(x.to_sympy() ** int(k) for x, k in zip(ring.parameters, powers) if k))


def _text(polynomial: fmpz_mpoly, ring: Ring) -> str:
    terms = []
    for powers, coefficient in polynomial.terms():
        factors = [each.power_text(int(k)) for each, k in zip(ring.parameters, powers) if k]
        if abs(coefficient) != 1 or not factors:
            factors.insert(0, str(abs(coefficient)))
        terms.append(("- " if coefficient < 0 else "+ ") + "*".join(factors))
    if terms[0][0] == "-" and terms[-1][0] == "+":
        terms.reverse()  # 1 - p, as people write it
    text = " ".join(terms)
    return text[2:] if text[0] == "+" else "-" + text[2:]
