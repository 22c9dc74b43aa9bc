"""Path arithmetic that works across Windows drives, and safe writing."""

import os
import sys
from collections.abc import Callable, Iterator


def upwards(folder: str) -> Iterator[str]:
    """An absolute folder, then each of its ancestors."""
    while True:
        yield folder
        folder, child = os.path.dirname(folder), folder
        if folder == child:
            return


def nearest_folder_with(names: tuple[str, ...], start: str) -> str | None:
    for folder in upwards(start):
        if any(os.path.exists(os.path.join(folder, name)) for name in names):
            return folder
    return None


def relative(path: str, folder: str) -> str:
    """`path` as seen from `folder`, with forward slashes."""
    try:
        seen = os.path.relpath(path, folder)
    except ValueError:  # another drive
        seen = os.path.abspath(path)
    return seen.replace(os.sep, "/")


def is_below(path: str, folder: str) -> bool:
    seen = relative(path, folder)
    return not (seen == ".." or seen.startswith("../") or os.path.isabs(seen))


def shortened(path: str) -> str:
    """A path for people: relative if it is below the working directory."""
    return os.path.relpath(path) if is_below(path, os.curdir) else path


def write_atomically(
    path: str, content: bytes, last_check: Callable[[], None] | None = None
) -> None:
    """Replace a file whole or not at all, keeping its mode, its owner and any symlink to it.

    `last_check` runs just before the file is replaced, and may raise to prevent that.
    """
    import contextlib
    import shutil

    target = os.path.realpath(path)
    scratch = os.path.join(os.path.dirname(target), f".leaklint-{os.urandom(6).hex()}.tmp")
    try:
        with open(scratch, "xb") as file:
            if sys.platform != "win32":
                with contextlib.suppress(OSError):  # only the superuser may give a file away
                    status = os.stat(target)
                    os.chown(scratch, status.st_uid, status.st_gid)
            with contextlib.suppress(FileNotFoundError):
                shutil.copymode(target, scratch)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if last_check is not None:
            last_check()
        os.replace(scratch, target)
    except BaseException:
        with contextlib.suppress(OSError):
            os.remove(scratch)
        raise


def as_reached_from(path: str, linted: str) -> str:
    """An imported module's path, spelled as the user spelled that of the linted file."""
    if path == linted or os.path.isabs(linted):
        return path
    return relative(path, os.curdir).replace("/", os.sep)
