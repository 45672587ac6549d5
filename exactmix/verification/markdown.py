"""Statements and reports as Markdown."""

from collections.abc import Iterable, Iterator, Sequence

from exactmix.formatting.escaping import escape_markdown as escape
from exactmix.verification.catalogue import Catalogue
from exactmix.verification.reports import Report
from exactmix.verification.statements import ERRATUM_KINDS, Description, Statement
from exactmix.verification.text import NOT_A_PROOF, citations, summary
from exactmix.verification.wording import counted


def _document(blocks: Iterable[str]) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"


def _fenced(lines: Sequence[str], language: str = "text") -> str:
    # An indented fence cannot close the block.
    kept = (f"    {line}" if line.lstrip().startswith("```") else line for line in lines)
    return "\n".join([f"```{language}", *kept, "```"]) if lines else ""


def _claim(description: Description) -> Iterator[str]:
    yield escape(description.sentence)
    yield _fenced(description.formula.splitlines(), "math")
    if description.hypotheses:
        yield f"Hypotheses: {escape(', '.join(description.hypotheses))}."


def _entry(description: Description, catalogue: Catalogue) -> Iterator[str]:
    yield f"### {escape(description.id)}"
    also = f"Also {', '.join(description.aliases)}" if description.aliases else ""
    yield escape(" ".join(f"{part}." for part in (citations(description, catalogue), also) if part))
    yield from _claim(description)


def listing(statements: Sequence[Statement], catalogue: Catalogue) -> str:
    """The statements by topic. The whole catalogue ends with the claims that cannot be checked."""
    ids = sum(len(statement.description.ids) for statement in statements)
    blocks = [f"# {escape(catalogue.title)}", catalogue.introduction]
    blocks.append(f"{counted(len(statements), 'statement')}, under {counted(ids, 'id')}.")
    for title, group in catalogue.by_topic(statements):
        blocks.append(f"## {escape(title)}")
        for statement in group:
            blocks += _entry(statement.description, catalogue)
            false = [name for printed in statement.errata for name in printed.description.ids]
            blocks.append(f"False as printed: {escape(', '.join(false))}." if false else "")
    if catalogue.not_checkable and len(statements) == len(catalogue):
        rows = (
            f"| {escape(name)} | {escape(catalogue.cite(name).text)} | {escape(reason)} |"
            for name, reason in catalogue.not_checkable.items()
        )
        table = "\n".join(["| Id | Source | Reason |", "|---|---|---|", *rows])
        blocks += ["## Claims that cannot be checked", table]
    return _document(blocks)


def results(reports: Sequence[Report], catalogue: Catalogue, chain_name: str | None) -> str:
    title = catalogue.title if chain_name is None else f"Statements checked on {chain_name}"
    blocks = [f"# {escape(title)}", catalogue.introduction, f"{summary(reports)} {NOT_A_PROOF}"]
    groups = catalogue.by_topic(reports) if chain_name is None else [("Tightest first", reports)]
    for heading, group in groups:
        blocks.append(f"## {escape(heading)}")
        for report in group:
            blocks += _entry(report.statement, catalogue)
            blocks.append(f"**{escape(report.headline)}**")
            blocks.append(_fenced(report.lines(each_relation=chain_name is not None)))
    return _document(blocks)


def errata(printed: Sequence[tuple[Description, Report]], catalogue: Catalogue) -> str:
    """Each printed form with its refutation and the statement that corrects it, by kind."""
    blocks = ["# Errata", catalogue.introduction]
    blocks.append(
        "`exactmix check --errata` recomputes each counterexample and checks each correction. "
        "A printed limit has no finite counterexample, so it carries a trend that goes against it."
    )
    for kind, words in ERRATUM_KINDS.items():
        group = [pair for pair in printed if pair[1].statement.erratum_kind == kind]
        blocks.append(f"## {words.capitalize()}" if group else "")
        for corrected, report in group:
            blocks += _entry(report.statement, catalogue)
            blocks += [f"**{escape(report.headline)}**", _fenced(report.lines())]
            blocks += [f"Corrected, as {escape(corrected.id)}:", *_claim(corrected)]
    return _document(blocks)
