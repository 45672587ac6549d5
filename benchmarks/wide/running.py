"""Running one case in a process of its own, under caps on its memory and its CPU time."""

import cProfile
import multiprocessing
import pstats
import resource
import signal
from collections.abc import Callable
from typing import Any, NamedTuple

import exactmix as em
from benchmarks.measure import cpu_seconds, end_process_after, peak_mebibytes
from benchmarks.wide.cases import Call, parts_of, read_all
from exactmix import budget

MEMORY_CAP = 2 * 2**30
# A job is late if it takes this many times its estimate, and long enough for anyone to notice.
LATENESS, NOTICED_SECONDS = 10, 1.0
CAPPED, UNPREPARED = "stopped at the cap", "its input was not ready at the cap"


class Outcome(NamedTuple):
    """The estimate is what the case had accepted when it ended, or else its allowance."""

    seconds: float
    estimate: float
    mebibytes: float
    remark: str

    @property
    def finding(self) -> str:
        if self.remark.startswith("FAILED"):
            return "failed"
        is_late = self.seconds >= max(NOTICED_SECONDS, LATENESS * self.estimate)
        return "late" if is_late and self.remark != UNPREPARED else ""


def _run(
    prepare: Callable[[], Call], cap: float, profiled: bool, accepted: Any, answer: Any
) -> None:
    def job(run: Callable[..., Any], *arguments: Any) -> Any:
        """The call is one job, and so is the reading of each part. Their estimates add up."""
        before = accepted.value

        def note(seconds: float) -> None:
            accepted.value = max(accepted.value, before + seconds)

        with budget.observed_estimates(note):
            return run(*arguments)

    def stop(*_: Any) -> None:
        raise KeyboardInterrupt

    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    profile, remark, before = cProfile.Profile(), "", cpu_seconds()
    try:
        end_process_after(cap)
        call = prepare()
        accepted.value = 0
        end_process_after(cap)
        before = cpu_seconds()
        if profiled:
            signal.signal(signal.SIGPROF, stop)
            profile.enable()
        for part in job(parts_of, job(call)):
            job(read_all, part)
    except KeyboardInterrupt:
        remark = CAPPED
    except em.ExactmixError as error:
        remark = f"{type(error).__name__}: {error}"
    except Exception as error:
        remark = f"FAILED: {error!r}"
    end_process_after(0)
    # Making the input is a case of its own, so a refusal there takes none of this one's time.
    seconds = cpu_seconds() - before if accepted.value >= 0 else 0
    answer.send(Outcome(seconds, max(accepted.value, 0), peak_mebibytes(), remark[:160]))
    if profiled:
        pstats.Stats(profile).strip_dirs().sort_stats("cumulative").print_stats(25)


def in_a_process(prepare: Callable[[], Call], cap: float, profiled: bool = False) -> Outcome:
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    # It outlives a process that is stopped, and is negative until the input is ready.
    accepted = context.RawValue("d", -1)
    process = context.Process(target=_run, args=(prepare, cap, profiled, accepted, sender))
    process.start()
    process.join()
    if receiver.poll():
        return receiver.recv()
    if process.exitcode != -signal.SIGPROF:
        return Outcome(0, max(accepted.value, 0), 0, f"FAILED: exit {process.exitcode}")
    return Outcome(cap, max(accepted.value, 0), 0, UNPREPARED if accepted.value < 0 else CAPPED)
