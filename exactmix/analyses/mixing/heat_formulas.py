"""Closed forms of the heat kernel, from the eigenvalues: in a symbol t, and to settle ties."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import factorial
from typing import Any

from exactmix.analyses.spectral.powers import Evolving, formula_matrix
from exactmix.analyses.spectral.spectrum import roots_with_factors
from exactmix.analyses.spectral.values import AT_ONE
from exactmix.analyses.spectral.vectors import resolvent, value_at
from exactmix.chain.base import MarkovChain
from exactmix.chain.core import Chain
from exactmix.chain.results import Matrix
from exactmix.numbers.public.elementary import cos, exp, sin
from exactmix.numbers.public.scalars import Number, Scalar, export


def symbolic_heat(chain: MarkovChain, time: Any) -> Matrix:
    """Return exp(time Q) as sympy expressions, for a symbol or a number."""
    import sympy

    given = (sympy.sympify(x, strict=True) for x in (time, export(chain.rate)))
    return formula_matrix(chain.steps, _Heat(*given))


@dataclass(frozen=True)
class _Heat(Evolving):
    """Steps at the times of a Poisson process."""

    rate: Any

    def total(self, terms: Iterable[tuple[Any, Any, int, bool]]) -> Any:
        import sympy

        time, parts = self.time, []
        for weight, base, j, _ in terms:
            weight, decay = weight * self.rate**j / factorial(j), self.rate * (base - 1)
            if (weight + base).free_symbols or self.rate.free_symbols:
                weight, decay = sympy.factor(weight), sympy.factor(sympy.cancel(decay))
            if decay.free_symbols or weight.free_symbols or base.has(sympy.CRootOf):
                parts.append(weight * time**j * sympy.exp(decay * time))
                continue
            # The imaginary parts of conjugate roots cancel.
            (a, b), (real, angle) = (x.expand().as_real_imag() for x in (weight, decay))
            wave = a * sympy.cos(angle * time), -b * sympy.sin(angle * time)
            parts += [each * time**j * sympy.exp(real * time) for each in wave]
        return sympy.Add(*parts)

    def given(self, name: str, value: Scalar) -> Evolving:
        there = {x: export(value) for x in self.rate.free_symbols if x.name == name}
        return _Heat(self.time, self.rate.subs(there))

    def by_definition(self, chain: Chain, x: int, y: int) -> Any:
        import sympy

        k, jumps = sympy.Dummy("k", integer=True), self.rate * self.time
        term = jumps**k / sympy.factorial(k) * Evolving(k).by_definition(chain, x, y)
        return sympy.exp(-jumps) * sympy.Sum(term, (k, 0, sympy.oo))


def heat_formula(chain: Chain, time: Number, x: int, y: int) -> Number:
    """The entry (x, y) of exp(-time (I - P)), by position.

    Where P^t has a term in binomial(t, j) lambda^(t - j), the heat kernel has the same multiple of
    exp(time (lambda - 1)) time^j / j!.
    """
    parts = resolvent(chain, False)
    for factor, count in parts.exponents.items():
        parts.require("an entry of the heat kernel", factor, count**2 * len(factor))
    root: Any
    total: Number = export(0)
    # The limit comes last. Then it cancels in a distance, which balls would pay for with digits.
    for root, factor in sorted(roots_with_factors(chain), key=lambda pair: pair[1] == AT_ONE):
        for j, component in enumerate(parts.components(factor, x, y)):
            # The imaginary parts of conjugate roots cancel.
            weight, angle = value_at(component, root), time * root.imag
            wave = weight.real * cos(angle) - weight.imag * sin(angle)
            total += wave * exp(time * (root.real - 1)) * time**j / factorial(j)
    return total
