"""Running tasks here, in local processes or on an executor, with results in their order."""

import os
import pickle
import signal
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import cloudpickle

from exactmix import budget
from exactmix.errors import ExactmixError, InvalidInput, brief
from exactmix.numbers.reading import read_count

# What a new process takes before it has any work.
_BYTES_PER_PROCESS = 5 * 10**6


class WorkerDied(ExactmixError):
    """A worker ended in the middle of a task."""


def available_cores() -> int:
    allowed = getattr(os, "sched_getaffinity", None)
    return len(allowed(0)) if allowed else os.cpu_count() or 1


def _ignore_interrupts() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


@contextmanager
def _local_processes(jobs: int) -> Iterator[Executor]:
    pool = ProcessPoolExecutor(jobs, initializer=_ignore_interrupts)
    try:
        yield pool
    finally:
        # Whatever still runs is not wanted, and a long call into FLINT would not stop when asked.
        # The pool has a public way to do this only from Python 3.14.
        for worker in list(pool._processes.values()):
            worker.kill()
        # While this end is open, the pool would wait for ever for the rest of a half-sent result.
        pool._result_queue._writer.close()  # type: ignore[attr-defined]
        pool.shutdown()


@lru_cache(maxsize=4)
def _unpack(parcel: bytes) -> Any:
    return pickle.loads(parcel)


def _run(parcel: bytes, task: Any) -> Any:
    work, limits = _unpack(parcel)
    with budget.limits(**limits._asdict()):
        return work(task)


def _on_executor(
    work: Callable[[Any], Any],
    tasks: Iterable[Any],
    executor: Executor,
    ahead: int,
    pending: deque[Future[Any]],
) -> Iterator[Any]:
    # The code travels by value, so a worker needs no copy of the user's file.
    parcel = cloudpickle.dumps((work, budget.current_limits()))
    try:
        unread = None
        try:
            for task in tasks:
                pending.append(executor.submit(_run, parcel, task))
                while pending and (len(pending) >= ahead or pending[0].done()):
                    yield pending.popleft().result()
        except InvalidInput as error:
            # A single process would have finished the earlier tasks before it met the bad input.
            unread = error
        while pending:
            yield pending.popleft().result()
        if unread:
            raise unread
    except BrokenExecutor:
        raise WorkerDied("a worker process died, perhaps for lack of memory") from None


def results_in_order(
    work: Callable[[Any], Any],
    tasks: Iterable[Any],
    jobs: int = 1,
    executor: Executor | None = None,
    ahead: int = 0,
) -> Generator[Any, None, None]:
    """Yield `work(task)` for each task, with at most `ahead` of them submitted and unread.

    Closing the generator stops the work.
    """
    jobs = read_count(jobs, "jobs", 1)
    if executor is not None:
        if not hasattr(executor, "submit"):
            raise InvalidInput(f"expected a concurrent.futures.Executor, not {brief(executor)}")
        pending: deque[Future[Any]] = deque()
        try:
            yield from _on_executor(work, tasks, executor, ahead or max(32, 4 * jobs), pending)
        finally:
            for future in pending:
                future.cancel()
    elif jobs == 1:
        yield from map(work, tasks)
    else:
        budget.require(f"running {brief(jobs)} processes", memory=_BYTES_PER_PROCESS * jobs)
        with _local_processes(jobs) as pool:
            yield from _on_executor(work, tasks, pool, ahead or 4 * jobs, deque())
