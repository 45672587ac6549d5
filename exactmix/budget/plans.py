"""Choosing among the routes to one result."""

from collections.abc import Callable, Iterable
from typing import Generic, NamedTuple, TypedDict, TypeVar

from exactmix.budget.limiting import current_limits, fits, require
from exactmix.errors import Advice, TooLarge

Result = TypeVar("Result", covariant=True)


class Declined(Exception):
    """A route has found out that it cannot give the result, so the next should be tried."""


class Need(TypedDict):
    """An estimate, as the keywords that `require`, `fits` and `Plan` take."""

    seconds: float
    memory: float


class Plan(NamedTuple, Generic[Result]):
    """One route to a result, with estimates of what it needs."""

    run: Callable[[], Result]
    seconds: float = 0
    memory: float = 0
    states: float = 0

    def fits(self) -> bool:
        """Say whether this route is within the limits."""
        return fits(seconds=self.seconds, memory=self.memory, states=self.states)

    def require(self, job: str, hint: Advice | str = "") -> None:
        """Raise `TooLarge` unless this route is within the limits."""
        require(job, seconds=self.seconds, memory=self.memory, states=self.states, hint=hint)


def _rank(plan: Plan[object]) -> tuple[float, float]:
    """Put the plans that fit first, the quickest leading, and then those that nearly fit."""
    allowed = current_limits()
    needs = (plan.seconds, plan.memory, plan.states)
    limits = (allowed.seconds, allowed.memory, allowed.states)
    excess = [min(need, 1e300) / limit for need, limit in zip(needs, limits) if need > limit]
    return max(excess, default=0), plan.seconds


def cheapest(plans: Iterable[Plan[Result]]) -> Plan[Result]:
    """Return the quickest plan that fits all the limits, or else the one that comes nearest."""
    return min(plans, key=_rank)


def run_cheapest(job: str, plans: Iterable[Plan[Result]], hint: Advice | str = "") -> Result:
    """Run the quickest plan that fits all the limits, and the next if it declines or outgrows them.

    If every plan declines, so does the job. Otherwise the first refusal is the job's.
    """
    refusals: list[TooLarge] = []
    for plan in sorted(plans, key=_rank):
        try:
            plan.require(job, hint)
            return plan.run()
        except Declined:
            continue
        except TooLarge as refusal:
            # Its traceback would hold the memory of this plan while the next one runs.
            refusals = refusals or [refusal.with_traceback(None)]
    raise refusals.pop() if refusals else Declined
