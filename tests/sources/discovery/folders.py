"""Short ways to fill the working folder, and to search it."""

import os
from pathlib import Path

from leaklint.sources.discovery import find_files


def write(*names, text=""):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text.encode())


def found(*paths, exclude=(), force=False, root=None):
    files, problems = find_files(paths, exclude, force, root)
    assert not problems
    return [path.replace(os.sep, "/") for path in files]
