"""Start-up time, in a new interpreter each time."""

import subprocess
import sys
from functools import partial

from benchmarks.inputs import EXACTMIX
from benchmarks.job import Job, Run, Side


def running(line: list[str], _: None) -> Run:
    return lambda: subprocess.run(line, capture_output=True, check=True).returncode


SYMPY = Side("import sympy", partial(running, [sys.executable, "-c", "import sympy"]), "", False)
LINES = {
    "import exactmix": [sys.executable, "-c", "import exactmix"],
    "exactmix --help": [*EXACTMIX, "--help"],
}

JOBS = [
    Job(14, title, lambda: None, partial(running, line), [SYMPY], {"import sympy": 1})
    for title, line in LINES.items()
]
