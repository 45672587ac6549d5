"""The catalogue against the inventory of the texts' claims."""

import csv

import pytest

import exactmix as em


@pytest.fixture(scope="module")
def rows(shared):
    found = []
    for path in sorted((shared / "statements").glob("*.tsv")):
        with path.open(encoding="utf-8") as file:
            found += csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
    return found


def test_every_checkable_claim_has_a_statement(rows):
    known = {name for statement in em.catalogue() for name in statement.description.ids}
    missing = [
        row["id"] for row in rows if row["kind"] != "not-checkable" and row["id"] not in known
    ]
    assert not missing, " ".join(missing)


def test_every_claim_that_is_false_as_printed_has_an_erratum(rows):
    errata = [printed for statement in em.catalogue() for printed in statement.errata]
    known = {name for printed in errata for name in printed.description.ids}
    false = [row["id"] for row in rows if row["status"] == "false-as-printed"]
    missing = [name for name in false if name not in known]
    assert not missing, " ".join(missing)


def test_every_other_claim_has_a_reason(rows):
    unchecked = {row["id"] for row in rows if row["kind"] == "not-checkable"}
    assert set(em.catalogue().not_checkable) == unchecked


def test_every_id_of_a_text_is_cited(rows):
    cite = em.catalogue().cite
    for row in rows:
        source = row["id"].partition("-")[0]
        assert cite(row["id"]).source == (source if source in ("lpw", "essay") else "standard")
