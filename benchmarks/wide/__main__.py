"""Time the public functions and commands on chains of many shapes, and print the slow cases.

Each case has a process of its own, a fresh chain and a cap on its CPU time.
"""

import argparse
import cProfile
import gc
import multiprocessing
import os
import pstats
import re
import resource
import signal
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.measure import ONE_THREAD, cpu_seconds, end_process_after, peak_mebibytes

os.environ.update(ONE_THREAD)

import exactmix as em
from benchmarks.wide.cases import (
    Arguments,
    Prepare,
    by_shape,
    families,
    left_out,
    on_numbers,
    read_all,
)
from benchmarks.wide.shapes import SHAPES


def time_case(prepare: Prepare, arguments: Arguments, options: Any, answer: Any) -> None:
    profile, remark = cProfile.Profile(), ""
    end_process_after(options.cap)
    # This limit also holds for a command that the case runs.
    resource.setrlimit(resource.RLIMIT_CPU, (int(2 * options.cap) + 1,) * 2)
    before = cpu_seconds()
    try:
        call = prepare(arguments)
        end_process_after(options.cap)
        before = cpu_seconds()
        if options.profile:
            profile.enable()
        read_all(call())
    except TimeoutError:
        remark = "stopped at the cap"
    except em.ExactmixError as error:
        remark = f"{type(error).__name__}: {error}"
    except Exception as error:
        remark = f"FAILED: {error!r}"
    answer.send((cpu_seconds() - before, f"{peak_mebibytes():5.0f} MiB  {remark[:100]}"))
    if options.profile:
        pstats.Stats(profile).strip_dirs().sort_stats("cumulative").print_stats(25)


def in_a_process(prepare: Prepare, arguments: Arguments, options: Any) -> tuple[float, str]:
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=time_case, args=(prepare, arguments, options, sender))
    process.start()
    process.join()
    if receiver.poll():
        return receiver.recv()
    capped = process.exitcode in (-signal.SIGPROF, -signal.SIGKILL)
    return options.cap, "stopped at the cap" if capped else f"FAILED: exit {process.exitcode}"


def import_everything() -> None:
    """Import once what each case would otherwise import on the clock."""
    for name in ["scipy.linalg", "scipy.sparse.linalg", "scipy.sparse.csgraph", "sympy"]:
        __import__(name)
    em.characteristic_polynomial(em.families.cycle(3))


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.wide", description=__doc__)
    parser.add_argument("match", nargs="?", default="", help="a regular expression for the cases")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--sizes", nargs="+", type=int, default=[10, 100, 1000])
    parser.add_argument("--cap", type=float, default=5, help="CPU seconds allowed to each case")
    parser.add_argument("--slow", type=float, default=0.25, help="print cases that take this long")
    parser.add_argument("--profile", action="store_true", help="print a profile of each case")
    options = parser.parse_args()
    shaped, shapeless = by_shape(), on_numbers() | families()
    cases = shaped | shapeless
    if not options.match:
        print("Not timed:", ", ".join(left_out(cases)))
    import_everything()
    failed = False
    for shape in options.shapes:
        wanted = cases if shape == options.shapes[0] else shaped
        names = [name for name in wanted if re.search(options.match, name)]
        for size in sorted(options.sizes):
            with tempfile.TemporaryDirectory() as folder:
                arguments = Arguments(SHAPES[shape](size), Path(folder))
                gc.freeze()
                for name in list(names):
                    sys.stdout.flush()
                    seconds, remark = in_a_process(cases[name], arguments, options)
                    failed |= "FAILED" in remark
                    if seconds >= options.slow or "FAILED" in remark or "TooLarge" in remark:
                        print(f"{name:<40}{shape:<13}{size:>6}{seconds:8.3f} s {remark}")
                    # What reaches the cap is not tried on a larger chain of the same shape.
                    if seconds >= options.cap:
                        names.remove(name)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
