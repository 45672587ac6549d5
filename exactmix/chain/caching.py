"""Keeping a result with the chain that it belongs to."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from exactmix.chain.core import require_chain

Function = TypeVar("Function", bound=Callable[..., Any])


def cached(function: Function) -> Function:
    """Compute `function(chain, ...)` once per chain.

    The other arguments must be hashable and already read (positions, not users' values), and
    nobody may change the result.
    """

    @wraps(function)
    def recall(chain: Any, *arguments: Any, **options: Any) -> Any:
        cache = require_chain(chain).cache
        key = (function, *arguments, *options.items())
        if key not in cache:
            cache[key] = function(chain, *arguments, **options)
        return cache[key]

    return cast(Function, recall)
