"""The distance from stationarity as a function of time, and the search along it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from exactmix.errors import Undefined, brief
from exactmix.numbers.scalars import Number, export


class DistanceCurve(ABC):
    """d(0), d(1), ... for one chain, start and metric. It never rises.

    Values and thresholds are public numbers. Only `value` has to be given; the rest have
    defaults that suit an aperiodic chain whose values are cheap.
    """

    @abstractmethod
    def value(self, t: int) -> Number:
        """The exact d(t)."""

    def at_most(self, t: int, eps: Number) -> bool:
        """Whether d(t) <= eps, for certain."""
        return bool(self.value(t) <= eps)

    def sweep(self, horizon: int) -> list[Number]:
        """The exact d(0), ..., d(horizon)."""
        return [self.value(t) for t in range(horizon + 1)]

    def sketch(self, times: Sequence[int]) -> list[Number]:
        """Numbers within one part in 10^4 of d(t) at these rising times, for a picture."""
        if len(times) == times[-1] + 1:
            return self.sweep(times[-1])
        # The last is the dearest, so a job that is too large is refused at once.
        return [self.value(t) for t in reversed(times)][::-1]

    def limit(self) -> Number:
        """The limit of d(t)."""
        return export(0)

    def attains_limit(self) -> bool:
        """Whether some d(t) equals the limit. It is asked only of a positive limit."""
        return False

    def obstacle(self) -> str:
        """Why the limit is positive, and what to call instead."""
        return "the chain is periodic. em.lazy(chain) does mix"

    def first_time(self, eps: Number) -> int:
        """The least t with d(t) <= eps, for a positive eps."""
        limit = self.limit()
        if limit != 0 and limit >= eps and not (limit == eps and self.attains_limit()):
            raise never_reached(limit, eps, self.obstacle())
        return least_time(lambda t: self.at_most(t, eps))


def least_time(holds: Callable[[int], bool]) -> int:
    """The least t >= 0 at which something holds that then goes on holding."""
    # Each probe is a power of two past the last failure, which is what squaring makes cheap.
    failed, reached = -1, 0
    while not holds(reached):
        failed, reached = reached, 2 * reached or 1
    while reached - failed > 1:
        middle = (failed + reached) // 2
        if holds(middle):
            reached = middle
        else:
            failed = middle
    return reached


def never_reached(limit: Number, eps: Number, obstacle: str) -> Undefined:
    """The error for a mixing time that does not exist."""
    return Undefined(
        f"the mixing time is never reached: the distance tends to {_shown(limit)} and stays above "
        f"eps = {_shown(eps)}, because {obstacle}"
    )


def _shown(value: Number) -> str:
    return brief(str(value)).strip("'")
