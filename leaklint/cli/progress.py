"""A progress bar, which appears only on a terminal and only once a run has proved long."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from leaklint.cli import console

_PATIENCE_SECONDS = 0.5
_REDRAW_SECONDS = 0.1
_ERASE_LAST_LINE = "\x1b[A\x1b[2K"


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    if not console.is_terminal(sys.stderr):
        yield None
        return
    next_draw = time.monotonic() + _PATIENCE_SECONDS
    bar = None

    def advance(done: int, total: int) -> None:
        nonlocal bar, next_draw
        if time.monotonic() < next_draw or (bar is None and done == total):
            return
        next_draw = time.monotonic() + _REDRAW_SECONDS
        if bar is None:
            import click

            stack.callback(click.echo, _ERASE_LAST_LINE, nl=False, err=True)
            bar = stack.enter_context(
                click.progressbar(length=total, label="Checking", show_pos=True, file=sys.stderr)
            )
        bar.update(done - bar.pos)

    with ExitStack() as stack:
        yield advance
