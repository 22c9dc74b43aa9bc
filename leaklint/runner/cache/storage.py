"""The cache's folder and its files."""

import hashlib
import os
import sys
from contextlib import suppress
from functools import cache

from leaklint import paths

LARGEST_FILE = 32_000_000
MOST_BYTES = 128_000_000
MOST_FILES = 1_000
_PREFIX = "leaklint-results-"
_SHAPE_NO_RESULT = ("__pycache__", "catalogue", "demo", "reference", "server")


def default_folder() -> str | None:
    if named := os.environ.get("LEAKLINT_CACHE_DIR"):
        return os.path.abspath(named)
    if sys.platform == "win32":
        base = os.environ.get("LOCALAPPDATA", "")
    elif sys.platform == "darwin":
        base = os.path.expanduser("~/Library/Caches")
    else:
        base = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.path.join(base, "leaklint") if os.path.isabs(base) else None


def is_outside(folder: str, root: str) -> bool:
    """Within the checked repository, a commit could supply results. A home folder is none."""
    top = os.path.realpath(paths.nearest_folder_with((".git",), root) or root)
    is_inside = paths.is_below(os.path.realpath(folder), top)
    return not is_inside or top == os.path.realpath(os.path.expanduser("~"))


def read(folder: str, root: str) -> bytes:
    """Empty unless the file is whole."""
    path = _path(folder, root)
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                checksum, content = file.readline(100), file.read(LARGEST_FILE)
            if checksum == _checksum(content):
                with suppress(OSError):
                    os.utime(path)  # the last to make room
                return content
    return b""


def write(folder: str, root: str, content: bytes) -> None:
    """Of two runs that write at once, the later wins whole. The checksum stands in for `fsync`."""
    path = _path(folder, root)
    scratch = f"{path}.{os.urandom(6).hex()}"
    try:
        with suppress(OSError):
            os.makedirs(folder, mode=0o700, exist_ok=True)
            with open(scratch, "xb") as file:
                file.write(_checksum(content) + content)
            os.replace(scratch, path)
    finally:
        with suppress(OSError):
            os.remove(scratch)


def make_room(folder: str) -> None:
    """Removes the files that were used longest ago, and none that is not ours."""
    with suppress(OSError), os.scandir(folder) as entries:
        ours = [(entry.stat(), entry.path) for entry in entries if entry.name.startswith(_PREFIX)]
        ours.sort(key=lambda pair: -pair[0].st_mtime_ns)
        total = 0
        for count, (status, path) in enumerate(ours, 1):
            total += status.st_size
            if total > MOST_BYTES or count > MOST_FILES:
                with suppress(OSError):
                    os.remove(path)


def _path(folder: str, root: str) -> str:
    name = hashlib.sha256(own_code() + os.fsencode(root)).hexdigest()[:32]
    return os.path.join(folder, _PREFIX + name)


def _checksum(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode() + b"\n"


@cache
def own_code() -> bytes:
    """A digest of leaklint and of the Python that parses for it. Dates differ between installs."""
    digest = hashlib.sha256(sys.version.encode())
    # `os.walk` is slower, and every run pays for this.
    folders = [os.path.dirname(paths.__file__)]
    for folder in folders:
        with suppress(OSError):
            for name in sorted(os.listdir(folder)):
                if "." not in name:
                    folders += [] if name in _SHAPE_NO_RESULT else [f"{folder}/{name}"]
                elif name[0] != ".":
                    with suppress(OSError), open(f"{folder}/{name}", "rb", buffering=0) as file:
                        digest.update(file.read())
    return digest.digest()
