"""Writing a fixed file, so that no failure loses any of it."""

import os
import stat

from leaklint import paths
from leaklint.errors import os_reason


class NotWrittenError(Exception):
    """The file is as it was. The message says why."""


def holds(path: str, content: bytes) -> bool:
    with open(path, "rb") as file:
        return file.read() == content


def write(path: str, original: bytes, content: bytes) -> None:
    def require_unchanged() -> None:
        if not holds(path, original):
            raise NotWrittenError("the file changed while it was being checked")

    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise NotWrittenError("it is not a regular file")
        # Replacing a file takes only its folder's permission, so its own is checked here.
        if not status.st_mode & 0o222 or not os.access(path, os.W_OK):
            raise NotWrittenError("the file is read-only")
        paths.write_atomically(path, content, last_check=require_unchanged)
    except OSError as error:
        raise NotWrittenError(os_reason(error)) from error
