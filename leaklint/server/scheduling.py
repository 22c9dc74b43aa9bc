"""When each document is checked, and which results are still true when they arrive."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

Result = TypeVar("Result")


@dataclass
class _Turn:
    """Each change makes a new one, so a check can tell whether its own still stands."""

    not_before: float


class Scheduler(Generic[Result]):
    """One check at a time, so that changes which come meanwhile share the next."""

    def __init__(
        self, check: Callable[[str], Awaitable[Result]], deliver: Callable[[str, Result], None]
    ) -> None:
        self._check = check
        self._deliver = deliver
        self._due: dict[str, _Turn] = {}
        self._news = asyncio.Event()
        self._progress = asyncio.Condition()

    def invalidate(self, key: str, delay: float = 0) -> None:
        """What is known or being found of this document no longer holds."""
        self._due[key] = _Turn(time.monotonic() + delay)
        self._news.set()

    def is_due(self, key: str) -> bool:
        return key in self._due

    async def settled(self, key: str) -> None:
        """Wait until the document's result is that of its present state."""
        if key in self._due:
            self._due[key].not_before = 0
            self._news.set()
        async with self._progress:
            await self._progress.wait_for(lambda: key not in self._due)

    async def run(self) -> None:
        while True:
            key = await self._next()
            turn = self._due[key]
            result = await self._check(key)
            if self._due[key] is turn:
                del self._due[key]
                self._deliver(key, result)
                async with self._progress:
                    self._progress.notify_all()

    async def _next(self) -> str:
        while True:
            self._news.clear()
            wait = None
            if self._due:
                key = min(self._due, key=lambda key: self._due[key].not_before)
                if (wait := self._due[key].not_before - time.monotonic()) <= 0:
                    return key
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._news.wait(), wait)
