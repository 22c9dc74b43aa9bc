"""Checking files in other processes.

`concurrent.futures` gives up on every file when one worker dies, and cannot say which file killed
it. Here each worker has a pipe of its own, so its death costs just the file that it was on.
"""

from __future__ import annotations

import contextlib
import multiprocessing
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from multiprocessing.connection import wait
from typing import Any

from leaklint.results import FileResult
from leaklint.runner import garbage
from leaklint.runner.linter import Input

Check = Callable[[Input], FileResult]

# Files queue in a worker's pipe, so that it never idles while a busy machine holds up the parent.
# They go as numbers, which cannot fill the smallest pipe and leave both ends waiting to write.
_MOST_QUEUED = 64


def check_in_workers(
    check: Check, inputs: list[Input], count: int
) -> Iterator[tuple[Input, FileResult]]:
    """Results as they come. Closing the iterator stops the workers."""
    waiting = _Backlog(len(inputs))
    workers: dict[Any, _Worker] = {}
    try:
        while waiting or any(worker.files for worker in workers.values()):
            # Where processes are not to be had, the files are checked here.
            with contextlib.suppress(OSError), _interrupts_held():
                while len(workers) < min(count, len(waiting)):
                    worker = _Worker(check, inputs, [other.pipe for other in workers.values()])
                    workers[worker.pipe] = worker
            if not workers:
                while waiting:
                    given = inputs[waiting.take(None)]
                    yield given, check(given)
                return
            # The queues shorten towards the end, so that the workers finish together.
            share = len(waiting) // count
            queued = min(_MOST_QUEUED, 2 + share // 16, 1 + share // 4)
            for worker in workers.values():
                while waiting and len(worker.files) < queued:
                    worker.give(waiting.take(worker))
            for pipe in wait([pipe for pipe, worker in workers.items() if worker.files]):
                worker = workers[pipe]
                given = inputs[worker.files.popleft()]
                try:
                    result = worker.pipe.recv()
                except (EOFError, OSError):
                    waiting.put_back(worker, worker.files)
                    status = workers.pop(pipe).stop()
                    message = f"the process that was checking it died (status {status})"
                    result = FileResult.failure(given.path, message)
                yield given, result
    finally:
        for worker in workers.values():
            worker.stop()


class _Backlog:
    """Each worker keeps to a stretch of neighbours, since they tend to import the same modules."""

    def __init__(self, count: int) -> None:
        self._stretches: dict[object, deque[int]] = {None: deque(range(count))}

    def __len__(self) -> int:
        return sum(map(len, self._stretches.values()))

    def take(self, worker: object) -> int:
        if None in self._stretches:  # the first to ask starts at the beginning
            self._stretches[worker] = self._stretches.pop(None)
        if not self._stretches.get(worker):
            longest = max(self._stretches.values(), key=len)
            later_half = [longest.pop() for _ in range((len(longest) + 1) // 2)]
            self._stretches[worker] = deque(reversed(later_half))
        return self._stretches[worker].popleft()

    def put_back(self, worker: object, numbers: deque[int]) -> None:
        self._stretches[worker].extend(numbers)


class _Worker:
    def __init__(self, check: Check, inputs: list[Input], other_pipes: list[Any]) -> None:
        # Forking is several times as quick, but safe only on Linux and without threads.
        fork = sys.platform == "linux" and threading.active_count() == 1
        context: Any = multiprocessing.get_context("fork" if fork else "spawn")
        self.files: deque[int] = deque()
        self.pipe, far_end = context.Pipe()
        inherited = [self.pipe, *other_pipes] if fork else []
        self._process = context.Process(
            target=_work, args=(check, inputs, far_end, inherited), daemon=True
        )
        with far_end:
            self._process.start()

    def give(self, number: int) -> None:
        self.files.append(number)
        with contextlib.suppress(OSError):  # a death shows when the result is read
            self.pipe.send(number)

    def stop(self) -> int | None:
        self._process.kill()
        self._process.join()
        self.pipe.close()
        status: int | None = self._process.exitcode
        return status


@contextlib.contextmanager
def _interrupts_held() -> Iterator[None]:
    """A worker inherits this, so Ctrl-C cannot reach it before it has told Python to ignore it."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _work(check: Check, inputs: list[Input], pipe: Any, inherited: list[Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # While it held the parent's ends open, a worker would outlive a parent that was killed.
    for other in inherited:
        other.close()
    garbage.postpone_collection()
    with contextlib.suppress(EOFError, OSError):
        while True:
            pipe.send(check(inputs[pipe.recv()]))
            garbage.collect_between_files()
