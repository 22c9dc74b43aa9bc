"""Checking many files: here, or in workers once there is enough work to pay for them."""

import os
import sys
import time
from collections.abc import Callable, Generator
from contextlib import suppress

from leaklint.results import FileResult
from leaklint.runner import garbage
from leaklint.runner.linter import Input

# The work that must be left for workers to pay: about three times what it takes to start them.
_WORTH_WORKERS_SECONDS = 0.1 if sys.platform == "linux" else 0.8
_SAMPLE_SECONDS = 0.02
_BYTES_PER_SECOND = 2_000_000
# The rest of a notebook is its outputs.
_MOST_CODE_IN_A_FILE = 20_000


def check_all(
    check: Callable[[Input], FileResult], inputs: list[Input], jobs: int | None
) -> Generator[tuple[Input, FileResult], None, None]:
    """Results in any order. With `jobs` None, the files' size or pace decides on workers."""
    count = jobs or _cores()
    is_sure = jobs or _is_much_to_read(inputs)
    done = 0
    started = 0.0
    while done < len(inputs):
        left = len(inputs) - done
        if min(count, left) > 1 and (is_sure or _workers_pay(started, done - 1, left)):
            import leaklint.analysis  # noqa: F401 (forked workers then share it)
            from leaklint.runner.workers import check_in_workers

            yield from check_in_workers(check, inputs[done:], min(count, left))
            return
        yield inputs[done], check(inputs[done])
        done += 1
        if done < len(inputs):
            garbage.collect_between_files()
        if done == 1:  # the first file also paid for lazy imports
            started = time.perf_counter()


def _is_much_to_read(inputs: list[Input]) -> bool:
    """Even to parse that much pays for workers."""
    size = 0
    for given in inputs:
        with suppress(OSError, ValueError):
            size += min(os.path.getsize(given.path), _MOST_CODE_IN_A_FILE)
        if size > _WORTH_WORKERS_SECONDS * _BYTES_PER_SECOND:
            return True
    return False


def _workers_pay(started: float, timed: int, left: int) -> bool:
    elapsed = time.perf_counter() - started
    return (
        timed > 0 and elapsed > _SAMPLE_SECONDS and elapsed / timed * left > _WORTH_WORKERS_SECONDS
    )


def _cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    # Windows waits on at most 63 handles at once.
    return min(os.cpu_count() or 1, 60)
