"""Reports as plain text."""

from collections import Counter
from collections.abc import Iterator, Sequence

from exactmix.verification.catalogue import Catalogue
from exactmix.verification.extremal import Extremum
from exactmix.verification.reports import Report
from exactmix.verification.statements import ERRATUM_KINDS, Description, Statement
from exactmix.verification.wording import counted, show_both

NOT_A_PROOF = '"holds" means true on every instance tried. It is not a proof.'


def summary(reports: Sequence[Report]) -> str:
    """The count of each verdict, and of the printed forms."""
    verdicts = Counter(
        "too large" if report.too_large and not report.instances else report.verdict
        for report in reports
    )
    text = f"{counted(len(reports), 'statement')}: "
    text += ", ".join(
        f"{count} {'hold' if verdict == 'holds' and count > 1 else verdict}"
        for verdict, count in verdicts.most_common()
    )
    errata = [erratum for report in reports for erratum in report.errata]
    if errata:
        outcomes = Counter(
            {"refuted": "refuted as expected", "trend": "against the trend"}.get(
                erratum.verdict, "NOT REFUTED"
            )
            for erratum in errata
        )
        text += f". {counted(len(errata), 'printed form')}: "
        text += ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common())
    return f"{text}." if reports else "No statement applies."


def citations(description: Description, catalogue: Catalogue) -> str:
    cited = dict.fromkeys(catalogue.cite(identifier).text for identifier in description.ids)
    return "; ".join(filter(None, cited))


def listing(statements: Sequence[Statement]) -> Iterator[str]:
    width = max((len(statement.id) for statement in statements), default=0)
    for statement in statements:
        also = f" [also {', '.join(statement.aliases)}]" if statement.aliases else ""
        words = statement.description.sentence or statement.description.name
        yield f"{statement.id:{width}}  {words}{also}"


def overview(reports: Sequence[Report], catalogue: Catalogue) -> Iterator[str]:
    """One line for each statement that went as expected, and the evidence for any other."""
    width = max(len(report.id) for report in reports)
    for title, group in catalogue.by_topic(reports):
        yield title
        for report in group:
            if not report.is_as_expected:
                yield from (f"  {line}" for line in str(report).splitlines())
                continue
            tightest = f", tightest {report.tightest.summary}" if report.tightest else ""
            large = f", {report.too_large:,} too large" if report.too_large else ""
            count = counted(report.instances, "instance")
            yield f"  {report.id:{width}}  {report.verdict:5}  {count}{large}{tightest}"
            for erratum in report.errata:
                kind = ERRATUM_KINDS[erratum.statement.erratum_kind]
                case = erratum.counterexample
                evidence = f"{case.summary} is false" if case else "the trend is against it"
                yield f"    {erratum.id} as printed ({kind}): {evidence}"
        yield ""


def details(reports: Sequence[Report], catalogue: Catalogue) -> Iterator[str]:
    for report in reports:
        statement = report.statement
        yield f"{report.id}: {report.headline}"
        cited = citations(statement, catalogue)
        about = [" ".join(filter(None, [statement.sentence, cited and f"({cited})"]))]
        about += [f"if: {', '.join(statement.hypotheses)}"] if statement.hypotheses else []
        yield from (f"  {line}" for line in [*filter(None, about), *report.lines()])
        yield ""


def on_one_chain(reports: Sequence[Report]) -> Iterator[str]:
    """Each relation with both its sides, and then what was too large."""
    for report in reports:
        if report.verdict in ("holds", "trend"):
            yield f"{report.id}: {report.statement.sentence or report.statement.name}"
            yield from (f"  {line}" for line in report.lines(each_relation=True))
        elif not report.too_large:
            yield from str(report).splitlines()
    skipped: dict[str, list[str]] = {}
    for report in reports:
        if report.too_large:
            reason = report.too_large_reason.partition(". ")[0]
            skipped.setdefault(reason, []).append(report.id)
    if skipped:
        yield ""
        yield "Skipped as too large (see --seconds and --limit):"
        yield from (f"  {', '.join(ids)}: {reason}" for reason, ids in skipped.items())
    yield ""


def extremum(found: Extremum) -> Iterator[str]:
    """The extreme value for each size, with every instance that attains it."""
    for size, leaders in sorted(found.by_size.items()):
        among = f"{len(leaders.attained):,} of {counted(leaders.compared, 'instance')}"
        yield f"  {counted(size, 'state')}: {show_both(leaders.value)}, on {among}"
        yield from (f"    {instance.name}" for instance in leaders.attained)
    if found.skipped:
        yield f"  {counted(found.skipped, 'instance')} without the quantity, skipped"
