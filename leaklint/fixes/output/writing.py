"""Writing a fixed file, so that no failure loses any of it."""

import os
import stat

from leaklint import paths
from leaklint.errors import os_reason
from leaklint.sources import Source


class NotWrittenError(Exception):
    """The file is as it was. The message says why."""


def write(original: Source, content: bytes) -> None:
    def require_unchanged() -> None:
        with open(original.path, "rb") as file:
            if file.read() != original.content:
                raise NotWrittenError("the file changed while it was being checked")

    try:
        status = os.stat(original.path)
        if not stat.S_ISREG(status.st_mode):
            raise NotWrittenError("it is not a regular file")
        # Replacing a file takes only its folder's permission, so its own is checked here.
        if not status.st_mode & 0o222 or not os.access(original.path, os.W_OK):
            raise NotWrittenError("the file is read-only")
        paths.write_atomically(original.path, content, last_check=require_unchanged)
    except OSError as error:
        raise NotWrittenError(os_reason(error)) from error
