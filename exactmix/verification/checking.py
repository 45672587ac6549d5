"""Running a catalogue, on its own instances or on the user's chain."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from exactmix import budget
from exactmix.chain.core import require_values
from exactmix.verification.catalogue import BUILT_IN, Catalogue, Source, catalogue
from exactmix.verification.evaluation import evaluate
from exactmix.verification.instances import Instance
from exactmix.verification.reports import Report
from exactmix.verification.statements import Statement, require_effort
from exactmix.verification.workers import results_in_order

__all__ = ["check"]

SECONDS_PER_STATEMENT = 5


@dataclass(frozen=True)
class Run:
    """A way of checking statements, which a worker process can repeat from their ids."""

    source: Source
    effort: str = "default"
    instance: Instance | None = None
    seconds: float = SECONDS_PER_STATEMENT

    def __reduce__(self) -> tuple[Any, ...]:
        return Run, (self.source, self.effort, self.instance, self.seconds)

    @cached_property
    def catalogue(self) -> Catalogue:
        return catalogue(self.source)

    def __call__(self, identifier: str) -> Report:
        statement = self.catalogue[identifier]
        if self.instance is None:
            return evaluate(statement, effort=self.effort)
        with budget.limits(seconds=min(self.seconds, budget.current_limits().seconds)):
            return evaluate(statement, [self.instance], self.effort, self.seconds)

    def select(self, *patterns: str) -> list[Statement]:
        require_effort(self.effort)
        selected = self.catalogue.select(*patterns)
        if self.instance is None:
            return selected
        require_values(self.instance.chain, "checking statements on a chain")
        return [statement for statement in selected if statement.is_general]

    def reports(self, statements: Sequence[Statement], jobs: int) -> Iterator[Report]:
        identifiers = [statement.id for statement in statements]
        jobs = min(jobs, max(len(identifiers), 1))
        return results_in_order(self, identifiers, jobs, ahead=len(identifiers))


def tightest_first(reports: Sequence[Report]) -> list[Report]:
    """Failures, then inequalities by their relative slack, then identities, then the skipped."""

    def position(report: Report) -> tuple[int, float]:
        if report.verdict in ("error", "refuted", "undecided"):
            return -1, 0
        if report.tightest:
            return report.tightest.rank
        return (3, 0) if report.instances else (4, math.inf)

    return sorted(reports, key=position)


def on_chain(reports: Sequence[Report]) -> list[Report]:
    """The reports that say something about the user's chain, tightest first."""
    return tightest_first([r for r in reports if r.verdict != "not-applicable" or r.too_large])


def check(
    *patterns: str,
    chain: Any = None,
    source: Source = BUILT_IN,
    effort: str = "default",
    jobs: int = 1,
    seconds: float = SECONDS_PER_STATEMENT,
) -> list[Report]:
    """Check the statements that match the patterns (see `Catalogue.select`), or all of them.

    Given a chain or a graph, it tries every general statement whose hypotheses that meets, and
    returns the reports tightest first. A statement that needs more than about `seconds` there is
    reported with `too_large` set. `source` is a file or a module of your own statements. An
    exception in a statement gives its report the verdict "error".

    >>> [report.verdict for report in em.check("lpw-prop-2.1", effort="quick")]
    ['holds', 'holds']
    >>> [report] = em.check("lpw-thm-12.4", chain=em.families.cycle(7))
    >>> report.tightest.left >= report.tightest.right
    True
    """
    run = Run(source, effort, None if chain is None else Instance(chain), seconds)
    reports = list(run.reports(run.select(*patterns), jobs))
    return reports if chain is None else on_chain(reports)
