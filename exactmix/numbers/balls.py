"""The working precision of ball arithmetic."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import flint

# FLINT keeps one precision for all threads.
_lock = threading.RLock()


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Run ball arithmetic at this precision, undisturbed by other threads."""
    with _lock:
        before, flint.ctx.prec = flint.ctx.prec, bits
        try:
            yield
        finally:
            flint.ctx.prec = before
