"""Which bounds on a distance to try, and in what order."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice

from exactmix import budget
from exactmix.analyses.mixing.bounds import (
    BallBounds,
    DeviationBounds,
    ExpansionBounds,
    FloatBounds,
    Rung,
)
from exactmix.analyses.mixing.cases import (
    Cases,
    reference_masses,
)
from exactmix.analyses.mixing.metrics import TV, FloatRule, Metric, Norm
from exactmix.analyses.properties import is_reversible
from exactmix.analyses.structure import closed_class_positions, is_aperiodic, is_irreducible
from exactmix.chain.core import Chain
from exactmix.linalg.stepping.expansion import Expansion
from exactmix.linalg.stepping.integer_steps import NEGLIGIBLE
from exactmix.linalg.stepping.limbs import LimbsOrBalls
from exactmix.linalg.stepping.powers import (
    HAS_WIDE_FLOATS,
    FloatPowers,
    Start,
)
from exactmix.numbers.kernel.balls import precisions
from exactmix.once import once

# Balls that still overlap this far beyond the precision that a problem calls for mean a tie.
TIE_MARGIN = 1 << 13
# On this few, the calls cost more than the arithmetic.
FEW_STATES = 16
# Eigenvectors repay their cost only on more states than this, and need masses above this.
_LEAST_FOR_EXPANSION, _LEAST_MASS_FOR_EXPANSION = 64, 1e-12
# Deviations are no sharper than plain floats, unless the distance has this many leading zeros.
_LEAST_BITS_FOR_DEVIATIONS = 6


class Ladder:
    """The rungs for one chain and metric, whose rows start from `source` or else from states."""

    def __init__(self, chain: Chain, source: Start, metric: Metric) -> None:
        self._chain, self._source, self._metric = chain, source, metric
        self._balls: dict[int, BallBounds] = {}
        self.seconds_on_powers = 0.0
        """An estimate of what float powers of a large chain have cost so far."""

    def rungs(
        self, t: int, cases: Cases, bits: int = 64, balls: int | None = None
    ) -> Iterator[Rung]:
        """Ever more precise bounds. The balls begin with those that see differences of 2**-bits."""
        yield from self.float_rungs(t, cases)
        is_tiny = bits >= _LEAST_BITS_FOR_DEVIATIONS
        if is_tiny and self.floats and self.floats.applies(t) and self._deviations:
            plans = [rung.plan(t, cases) for rung in (self._deviations, self.ball_rung(bits + 64))]
            if budget.cheapest(plans) is plans[0]:
                yield self._deviations
        # Neighbouring times differ by one part in t, and the errors grow like t.
        bits += 2 * t.bit_length() + 32
        for working in islice(precisions(bits, 2 * bits + TIE_MARGIN), balls):
            rung = self.ball_rung(working)
            if self._chain.size > _LEAST_FOR_EXPANSION:
                self._make_room(rung)
            yield rung

    def _make_room(self, rung: BallBounds) -> None:
        """Each rung has been held to the limit on memory by itself."""
        for other in self._balls.values():
            if other is not rung:
                other.powers.make_room()
        if self.floats and self.floats.powers.make_room():
            vars(self).pop("_deviations", None)
        # Their squares take too long to be made again for each time of a search.
        if (wide := vars(self).get("_wide_floats")) and wide.powers.make_room():
            vars(self)["_wide_floats"] = None

    def float_rungs(self, t: int, cases: Cases) -> Iterator[Rung]:
        """The bounds in floats: from eigenvectors, and from powers unless those did better."""
        if leading := self.leading_rung(t, cases):
            yield leading
        for floats in self.plain_floats(t):
            if not leading or leading.width > 16 * floats.powers.errors(t)[0]:
                yield floats

    def leading_rung(self, t: int, cases: Cases) -> ExpansionBounds | None:
        """The eigenvectors, once they cost less than twice what the powers will then have cost."""
        if self._chain.size <= _LEAST_FOR_EXPANSION:
            return None
        powers = [floats.plan(t, cases) for floats in self.plain_floats(t)]
        spent = self.seconds_on_powers
        if powers and spent + powers[0].seconds < 10 * NEGLIGIBLE and powers[0].fits():
            self.seconds_on_powers += powers[0].seconds
            return None
        if not (rung := self._expansion) or not rung.expansion.applies(t):
            return None
        plan = rung.plan(t, cases)
        dearer = [each._replace(seconds=2 * (spent + each.seconds)) for each in powers]
        if plan.fits() and budget.cheapest([plan, *dearer]) is plan:
            return rung
        self.seconds_on_powers += sum(each.seconds for each in powers)
        return None

    def plain_floats(self, t: int) -> Iterator[FloatBounds]:
        """The one kind of float that bounds the distance at this time, if any does."""
        if self.floats and self.floats.applies(t):
            yield self.floats
        elif self._wide_floats and self._wide_floats.applies(t):
            yield self._wide_floats

    def ball_rung(self, bits: int) -> BallBounds:
        """The rung with at least these bits. Nearby precisions share one, and its powers."""
        bits = -(-bits // 16) * 16 if bits < 128 else 1 << (bits - 1).bit_length()
        if bits not in self._balls:
            powers = LimbsOrBalls(self._chain.matrix, self._source, bits)
            pi = partial(reference_masses, self._chain, self._metric)
            self._balls[bits] = BallBounds(powers, self._metric, pi)
        return self._balls[bits]

    def _float_rung(self, wide: bool) -> FloatBounds | None:
        if not isinstance(self._metric, FloatRule):
            return None
        powers = FloatPowers(self._chain.matrix, self._source, wide)
        return FloatBounds(powers, self._metric, reference_masses(self._chain, self._metric))

    @once
    def _expansion(self) -> ExpansionBounds | None:
        chain, metric, floats = self._chain, self._metric, self.floats
        if not (floats and isinstance(metric, FloatRule)):
            return None
        if not (is_irreducible(chain) and is_reversible(chain)):
            return None
        pi = floats.powers.convert(reference_masses(chain, TV))
        if pi.min() < _LEAST_MASS_FOR_EXPANSION:
            return None
        expansion = Expansion(FloatPowers(chain.matrix, self._source, HAS_WIDE_FLOATS), pi)
        return ExpansionBounds(expansion, metric, pi)

    @once
    def floats(self) -> FloatBounds | None:
        return self._float_rung(wide=False)

    @once
    def _wide_floats(self) -> FloatBounds | None:
        """The rung for a pi that is too small to divide by in ordinary floats."""
        if not (HAS_WIDE_FLOATS and self._metric.divides_by_pi and self.floats):
            return None
        # On many states, limbs reach a late time sooner than these do.
        is_needless = self._chain.size > _LEAST_FOR_EXPANSION and self.floats.applies(1)
        return None if is_needless else self._float_rung(wide=True)

    @once
    def _deviations(self) -> DeviationBounds | None:
        """The rung for tiny distances, where the chain mixes."""
        chain, metric, floats = self._chain, self._metric, self.floats
        if not (floats and isinstance(metric, Norm) and chain.size > FEW_STATES):
            return None
        if len(closed_class_positions(chain)) > 1 or not is_aperiodic(chain):
            return None
        return DeviationBounds(floats.powers, metric, reference_masses(chain, TV))
