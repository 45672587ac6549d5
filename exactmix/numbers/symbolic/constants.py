"""Irrational constants as generators, and functions of them as `Real`s."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from math import prod
from typing import Any

from flint import arb, fmpq, fmpz

from exactmix.errors import InvalidInput, TooLarge, brief
from exactmix.numbers.rational import from_fmpq
from exactmix.numbers.reals import elementary
from exactmix.numbers.reals.real import Real
from exactmix.numbers.scalars import Scalar, export, show
from exactmix.numbers.symbolic.deferred import Deferred
from exactmix.numbers.symbolic.functions import RationalFunction, evaluate
from exactmix.numbers.symbolic.parameters import Parameter

# Logarithms and square roots are split by prime factors, which are quick to find up to here.
MAX_FACTORED_BITS = 128


def constant(kind: str, argument: fmpq) -> Scalar:
    """Return exp(a), pi**a, log(a) or sqrt(a), for the kind "exp", "pi", "log" or "sqrt"."""
    if kind in ("exp", "pi"):
        power = _generator("e" if kind == "exp" else "pi", kind, abs(argument))
        return power ** (int(argument > 0) - int(argument < 0))
    if kind not in ("log", "sqrt") or argument <= 0:
        raise InvalidInput(f"{brief(kind)} of {show(argument)} is not a real constant")
    parts = [(_generator(f"{kind}({p})", kind, fmpq(p)), k) for p, k in _prime_factors(argument)]
    if kind == "log":
        return sum((logarithm * k for logarithm, k in parts), fmpq(0))
    return prod((root**k for root, k in parts), start=fmpq(1))


def to_real(function: RationalFunction) -> Any:
    """Return the value of a function of constants, on which arithmetic stays in their field."""
    if isinstance(function, Deferred):
        description = ""
    elif any(each.is_transcendental for each in function.generators):
        description = str(function) if sum(map(len, function.parts)) <= 12 else ""
    else:
        return _spelled_out(function)
    exact = partial(_spelled_out, function)
    return Real.from_enclosure(
        _Ball(function), description=description, exact=exact, source=function
    )


@dataclass(frozen=True, eq=False)
class _Ball:
    function: RationalFunction

    def __call__(self, bits: int) -> arb:
        return self.function.ball()

    def __eq__(self, other: object) -> bool:
        """Lets `Real` see a tie without expanding either side."""
        if not isinstance(other, _Ball):
            return False
        if isinstance(self.function, Deferred) or isinstance(other.function, Deferred):
            return self.function is other.function
        return self.function == other.function


def _spelled_out(function: RationalFunction) -> Any:
    """The same number as an ordinary expression, which can be compared with any other."""
    exact = function.resolved()
    if not isinstance(exact, RationalFunction):
        return from_fmpq(exact)
    point = [None if each.kind == "free" else _value(each) for each in exact.ring.parameters]
    above, below = (export(evaluate(each, point)) for each in exact.parts)
    return above / below


def _value(parameter: Parameter) -> Any:
    if parameter.kind == "pi":
        return elementary.PI**parameter.argument
    return getattr(elementary, parameter.kind)(parameter.argument)


def _generator(name: str, kind: Any, argument: fmpq) -> RationalFunction:
    return RationalFunction.generator(Parameter(name, None, kind, from_fmpq(argument)))


def _prime_factors(rational: fmpq) -> list[tuple[fmpz, int]]:
    factors = []
    for whole, direction in (rational.p, 1), (rational.q, -1):
        for part, count in whole.factor_smooth(16, 0):
            if part.bit_length() > MAX_FACTORED_BITS:
                raise TooLarge(f"{show(fmpq(whole))} is too long to split into primes")
            factors += [(p, direction * int(count * k)) for p, k in part.factor()]
    return factors
