import sys
from types import SimpleNamespace

import pytest

from exactmix import budget
from exactmix.cli.main import main


@pytest.fixture
def command(capsys, monkeypatch, tmp_path):
    """Run the command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(budget.ENVIRONMENT_VARIABLE, "")

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["exactmix", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stopped.value.code, out=out, err=err)

    yield run
    budget.default_limits.cache_clear()
