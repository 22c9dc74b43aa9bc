"""Room on Python's own stack for the interpreter's recursion."""

import sys
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

_P = ParamSpec("_P")
_T = TypeVar("_T")

# Chains of thousands of calls or terms are trees that deep. Python frames need no C stack.
_DEEPEST = 15_000
# CPython keeps frames in blocks of 16 kB, and asks the system for one, and hands it back, each
# time that a call crosses the end of the last: a tenth of the analysis's time. A frame of just
# over 1 MB gets a block of 2 MB, and the frames below it share the rest.
_SLOTS = 2**17 + 1


def deeply_recursive(function: Callable[_P, _T]) -> Callable[_P, _T]:
    def with_room(*args: _P.args, **kwargs: _P.kwargs) -> _T:
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(max(limit, _DEEPEST))
        try:
            return function(*args, **kwargs)
        finally:
            sys.setrecursionlimit(limit)

    with_room.__code__ = with_room.__code__.replace(co_stacksize=_SLOTS)
    return wraps(function)(with_room)
