import sys
import textwrap
from typing import NamedTuple

import pytest

from exactmix.cli.main import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def run(monkeypatch, capsys):
    """Run the command line in this process."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["exactmix", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Outcome(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def statements_file(tmp_path):
    def write(code, name="mine.py"):
        path = tmp_path / name
        path.write_text("import exactmix as em\n" + textwrap.dedent(code), encoding="utf-8")
        return path

    return write
