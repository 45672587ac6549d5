"""The second eigenvalues of (P + P*)/2 and of P P*, in a chain that is not reversible.

The entries of those matrices are as long as pi, and P P* has many. Where that matters they are
formed only on demand, and the digits come from balls around P(x, y) sqrt(pi(x) / pi(y)).
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from flint import arb

from exactmix.analyses.long_run import is_pi_slow, stationary_to
from exactmix.analyses.properties import is_doubly_stochastic
from exactmix.analyses.spectral.enclosed import on_demand, search_bits, simple_rational
from exactmix.chain.caching import cached
from exactmix.chain.core import Chain
from exactmix.linalg.eigen.balls import GUARD_BITS, Uncertified
from exactmix.linalg.eigen.enclosures import SymmetricSpectrum, additive_spectrum, singular_spectrum
from exactmix.linalg.eigen.estimates import is_dense
from exactmix.numbers.kernel.balls import FLOAT_BITS, precision
from exactmix.numbers.public.extrema import ball
from exactmix.numbers.public.ratios import ratio
from exactmix.numbers.public.scalars import Number

# Up to this size, the exact matrices cost no more than enclosures.
_MOST_FOR_EXACT = 24

Exactly = Callable[[Chain], Number]


def second_of_average(chain: Chain, exactly: Exactly) -> Number:
    """Return lambda_2 of (P + P*)/2, given the function that finds it from that matrix."""
    if chain.size <= _MOST_FOR_EXACT or is_doubly_stochastic(chain):
        return exactly(chain)
    if not (_is_dense(chain) or is_pi_slow(chain)):
        return exactly(chain)
    second = _Second(chain, False, exactly)
    if simple_rational(second.enclose(1, search_bits(chain.matrix))) not in (None, 1):
        return exactly(chain)
    return on_demand(second, 1, "lambda_2", chain.matrix.is_rational)


def second_singular_value(chain: Chain, exactly: Exactly) -> Number:
    """Return the root of lambda_2 of P P*, given the function that finds it from that matrix."""
    # With a uniform pi the entries stay short, and the product keeps the symmetries of P.
    if chain.size <= _MOST_FOR_EXACT or (not _is_dense(chain) and is_doubly_stochastic(chain)):
        return exactly(chain)
    from scipy.sparse import bmat
    from scipy.sparse.csgraph import connected_components

    # P P* is irreducible exactly if the steps from one copy of the states to another join them all.
    pattern = chain.matrix.pattern
    if connected_components(bmat([[None, pattern], [pattern.T, None]]))[0] > 1:
        return ratio(1)
    return on_demand(_Second(chain, True, exactly), 1, "s", chain.matrix.is_rational)


def _is_dense(chain: Chain) -> bool:
    return is_dense(chain.size, len(chain.matrix.columns))


@dataclass(frozen=True)
class _Second:
    chain: Chain
    is_singular: bool
    exactly: Exactly

    def enclose(self, index: int, bits: int = 0) -> arb:
        with suppress(Uncertified), precision(bits + GUARD_BITS):
            return 1 - _spectrum(self.chain, self.is_singular).enclose(index, bits)
        enclosure: arb = ball(self.root(index), max(bits, FLOAT_BITS))
        return enclosure

    def root(self, index: int) -> Number:
        return self.exactly(self.chain)


@cached
def _spectrum(chain: Chain, is_singular: bool) -> SymmetricSpectrum:
    build = singular_spectrum if is_singular else additive_spectrum
    return build(chain.matrix, partial(stationary_to, chain))
