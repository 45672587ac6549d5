"""Measure one side of one job, in a process of its own, and print the result as JSON."""

import gc
import hashlib
import json
import numbers
import resource
import signal
import sys
import time
from collections.abc import Iterable, Iterator
from typing import Any

from benchmarks.job import Job, Side, Unavailable, jobs_in

ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
# The best of several runs is taken, so the first one warms up the imports.
MOST_RUNS = 7
ENOUGH_SECONDS = 1.5


def usages() -> Iterator[resource.struct_rusage]:
    return map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def cpu_seconds() -> float:
    return sum(usage.ru_utime + usage.ru_stime for usage in usages())


def end_process_after(seconds: float) -> None:
    """End this process after so much CPU time, even inside a compiled library; 0 means never."""
    signal.setitimer(signal.ITIMER_PROF, seconds)


def peak_mebibytes() -> float:
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return max(usage.ru_maxrss for usage in usages()) / unit


def spelled(answer: Any) -> Iterator[str]:
    """Write an answer so that equal numbers look the same, whichever library made them."""
    from flint import fmpq

    if isinstance(answer, numbers.Rational):
        yield str(fmpq(int(answer.numerator), int(answer.denominator)))
    elif isinstance(answer, Iterable) and not isinstance(answer, str):
        yield "["
        for part in answer:
            yield from spelled(part)
        yield "]"
    else:
        yield str(answer)


def measure(job: Job, side: Side, cap: float) -> dict[str, Any]:
    given = job.make_input()
    clock = time.perf_counter if job.wall_clock else cpu_seconds
    times: list[float] = []
    while len(times) < MOST_RUNS and sum(times) < ENOUGH_SECONDS:
        answer = None
        run = side.prepare(given)
        gc.collect()
        # The collector should scan what the job makes, and not the input or the loaded libraries.
        gc.freeze()
        end_process_after(cap)
        before = clock()
        answer = run()
        times.append(clock() - before)
        end_process_after(0)
        gc.unfreeze()
    result = {"seconds": min(times), "mebibytes": peak_mebibytes()}
    digest = hashlib.sha256()
    for word in spelled(answer):
        digest.update(f"{word} ".encode())
    return {**result, "answer": digest.hexdigest()}


def main(module: str, job_number: str, side_number: str, cap: str) -> None:
    job = jobs_in(module)[int(job_number)]
    try:
        result = measure(job, job.sides[int(side_number)], float(cap))
    except (Unavailable, ModuleNotFoundError) as reason:
        result = {"skipped": str(reason)}
    # A peer may have printed something of its own.
    print("\n" + json.dumps(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
