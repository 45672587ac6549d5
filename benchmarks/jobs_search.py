"""The speed-up of a search on two processes. It needs two idle cores, and nauty's geng."""

import shutil
import subprocess
from functools import partial
from pathlib import Path

from benchmarks.job import Job, Run, Side, Unavailable

CONJECTURES = Path(__file__).parent.parent / "examples" / "conjecture.py"


def graphs_on_eight_vertices() -> list[bytes]:
    geng = shutil.which("geng") or shutil.which("nauty-geng")
    if geng is None:
        raise Unavailable("nauty's geng is not installed")
    return subprocess.run([geng, "-cq", "8"], capture_output=True, check=True).stdout.splitlines()


def searching(jobs: int, lines: list[bytes]) -> Run:
    import exactmix as em

    statement = em.catalogue(CONJECTURES)["round_trips_are_bounded_by_the_diameter"]
    return lambda: str(em.search(statement, em.read_graph6(lines), jobs=jobs))


JOBS = [
    Job(
        13,
        "search on two processes, over the 11,117 connected graphs on 8 vertices",
        graphs_on_eight_vertices,
        partial(searching, 2),
        [Side("one process", partial(searching, 1))],
        {"one process": 1.7},
        wall_clock=True,
    )
]
