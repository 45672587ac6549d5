"""Start-up time, in a new interpreter each time."""

import compileall
import importlib.util
import subprocess
import sys
from functools import partial
from typing import Any

from benchmarks.inputs import EXACTMIX
from benchmarks.job import Job, Run, Side


def compile_package() -> None:
    """Write the bytecode, as an installer has done for sympy."""
    package: Any = importlib.util.find_spec("exactmix")
    compileall.compile_dir(package.submodule_search_locations[0], quiet=2)


def running(line: list[str], _: None) -> Run:
    return lambda: subprocess.run(line, capture_output=True, check=True).returncode


SYMPY = Side("import sympy", partial(running, [sys.executable, "-c", "import sympy"]), "", False)
LINES = {
    "import exactmix": [sys.executable, "-c", "import exactmix"],
    "exactmix --help": [*EXACTMIX, "--help"],
}

JOBS = [
    Job(14, title, compile_package, partial(running, line), [SYMPY], {"import sympy": 1})
    for title, line in LINES.items()
]
