"""Stopping a statement that has used up its processor time."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# An interruption can be lost in a destructor, so it is repeated at this interval.
_REPEAT_SECONDS = 0.1
# The timer of the system takes no longer.
_LONGEST_SECONDS = 10**8


class OutOfTime(BaseException):
    """Like Ctrl-C, it passes the handlers that would go on with another method."""


def _interrupt(*_: object) -> None:
    raise OutOfTime


@contextmanager
def time_limit(seconds: float) -> Iterator[Callable[[], None]]:
    """Raise `OutOfTime` in the block once it has run so long.

    Without a timer, as on Windows or in a thread, only a call of the given function raises it.
    """
    deadline = time.process_time() + seconds

    def read_clock() -> None:
        if time.process_time() > deadline:
            raise OutOfTime

    if seconds > _LONGEST_SECONDS:
        yield lambda: None
    elif not hasattr(signal, "setitimer") or threading.current_thread() != threading.main_thread():
        yield read_clock
    else:
        handler = signal.signal(signal.SIGVTALRM, _interrupt)
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, seconds, _REPEAT_SECONDS)
            yield read_clock
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            signal.signal(signal.SIGVTALRM, handler)
