"""Writing to terminals, pipes and files that may be closed, full, or short of characters."""

import errno
import os
import sys
from collections.abc import Iterable
from typing import TextIO

from leaklint.errors import ConfigurationError, describe_failure, os_reason
from leaklint.reports import Style
from leaklint.reports.concise import complaint


def prepare_streams() -> None:
    """Also click's own messages, which quote the user's arguments, must be encodable."""
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="backslashreplace")


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"


def style_of(stream: TextIO | None) -> Style:
    wanted = is_terminal(stream) or os.environ.get("FORCE_COLOR", "0") not in ("", "0")
    encoding = getattr(stream, "encoding", None) or "utf-8"
    return Style(wanted and not os.environ.get("NO_COLOR"), encoding)


def show(lines: Iterable[str], *, err: bool = False, utf8: bool = False) -> None:
    """Print lines that are already printable. A reader that has left is not an error."""
    text = "".join(f"{line}\n" for line in lines)
    emit(text.encode() if utf8 else text, err=err)


def emit(text: str | bytes, *, err: bool = False) -> None:
    stream = sys.stderr if err else sys.stdout
    if stream is None or not text:
        return
    try:
        if isinstance(text, bytes):
            stream.buffer.write(text)
        elif sys.platform == "win32":  # where colours need translating
            import click

            click.echo(text, nl=False, err=err, color=True)
        else:
            stream.write(text)
        stream.flush()
    except OSError as error:
        # Python flushes again at exit, and would complain there.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if not err and error.errno not in (errno.EPIPE, errno.EINVAL):  # the latter on Windows
            raise ConfigurationError(f"cannot write the output: {os_reason(error)}") from error


def complain_of(error: Exception) -> None:
    message = str(error) if isinstance(error, ConfigurationError) else describe_failure(error)
    show([complaint("error", message, style_of(sys.stderr))], err=True)


def usage_error(message: str) -> Exception:
    import click

    return click.UsageError(message)


def save(lines: Iterable[str], path: str) -> None:
    text = "".join(f"{line}\n" for line in lines)
    try:
        os.makedirs(os.path.dirname(os.path.abspath(path)), exist_ok=True)
        with open(path, "w", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise ConfigurationError(f"{path}: cannot write the report: {os_reason(error)}") from error
