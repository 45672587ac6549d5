"""Every `pycon` and `console` block in the README and the manual runs, and prints what it shows."""

import doctest
import inspect
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from docs.api_reference import public_names

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(page):
    tokens = MarkdownIt().parse(page.read_text(encoding="utf-8"))
    return [
        token for token in tokens if token.type == "fence" and token.info in ("pycon", "console")
    ]


def run_python(block, page, names):
    test = doctest.DocTestParser().get_doctest(
        block.content, {}, page.name, str(page), block.map[0] + 1
    )
    test.globs = names
    report = []
    outcome = doctest.DocTestRunner(optionflags=FLAGS).run(
        test, out=report.append, clear_globs=False
    )
    assert outcome.attempted and not outcome.failed, "".join(report)


def run_commands(block):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for command, expected in re.findall(
        r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block.content, re.MULTILINE
    ):
        done = subprocess.run(
            command, shell=True, capture_output=True, text=True, env={**os.environ, "PATH": path}
        )
        # Status 1 reports a refutation, which some examples show.
        assert done.returncode in (0, 1) and "Traceback" not in done.stderr, done.stderr
        matches = doctest.OutputChecker().check_output(expected, done.stdout, FLAGS)
        assert matches, f"$ {command}\n{done.stdout}"


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name
)
def test_examples_print_what_they_show(page, example_names, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {**example_names, "__name__": "__main__"}
    for block in blocks(page):
        if block.info == "pycon":
            run_python(block, page, names)
        else:
            run_commands(block)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    inline = [
        token for token in MarkdownIt().parse(page.read_text(encoding="utf-8")) if token.children
    ]
    targets = [
        c.attrs.get("href") or c.attrs.get("src") for token in inline for c in token.children
    ]
    local = [target.partition("#")[0] for target in targets if target and "://" not in target]
    assert [target for target in local if not (page.parent / target).exists()] == []


def test_every_public_function_has_an_example():
    functions = {name: value for name, value in public_names().items() if inspect.isfunction(value)}
    assert len(functions) > 100
    assert [name for name, value in functions.items() if ">>>" not in (value.__doc__ or "")] == []
