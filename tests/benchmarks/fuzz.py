"""Lint damaged files, and whole folders of other people's code, and list the internal errors.

    python -m tests.benchmarks.fuzz --seconds 300 [--originals FOLDER]
    python -m tests.benchmarks.fuzz --installed

Needs a system with `signal.alarm`. Each kind of failure is shown once, with a shrunken input.
"""

import argparse
import importlib.util
import signal
import sys
import sysconfig
import time
import traceback
import warnings
from collections import Counter
from pathlib import Path

from leaklint import lint_paths
from leaklint.sources.discovery import find_files
from tests.sources.mutation import check, mutant, samples

SECONDS_FOR_ONE_FILE = 10


class Hang(BaseException):
    pass


def on_alarm(*_):
    raise Hang


def failure(action, *arguments):
    """The kind and place of the error that the action ends in, or None."""
    signal.alarm(SECONDS_FOR_ONE_FILE)
    try:
        action(*arguments)
    except Hang:
        return "hang"
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        return f"{type(error).__name__} in {Path(frame.filename).name}:{frame.lineno} {frame.name}"
    finally:
        signal.alarm(0)
    return None


def shrink(name, content, kind):
    """Drop runs of lines for as long as the file still fails in the same way."""
    lines = content.splitlines(keepends=True)
    size = 0 if kind == "hang" else len(lines) // 2
    while size:
        for start in reversed(range(0, len(lines), size)):
            shorter = lines[:start] + lines[start + size :]
            if failure(check, name, b"".join(shorter)) == kind:
                lines = shorter
        size //= 2
    return b"".join(lines)


def fuzz(seconds, first_seed, originals):
    warnings.simplefilter("ignore")
    kinds = Counter()
    seed, deadline = first_seed, time.monotonic() + seconds
    while time.monotonic() < deadline:
        name, content = mutant(seed, originals)
        if kind := failure(check, name, content):
            kinds[kind] += 1
            if kinds[kind] == 1:
                text = shrink(name, content, kind).decode("utf-8", "backslashreplace")
                print(f"## {kind} (seed {seed}, {name})\n{text.rstrip()}\n", flush=True)
        seed += 1
    print(f"{seed - first_seed:,} files, {kinds.total():,} failures of {len(kinds)} kinds")
    return kinds.total()


def lint_installed():
    folders = [sysconfig.get_path("stdlib")]
    folders += (
        Path(importlib.util.find_spec(name).origin).parent for name in ("pandas", "sklearn")
    )
    paths, _ = find_files(map(str, folders))
    failures = 0
    for path in paths:
        if kind := failure(lint_file, path):
            failures += 1
            print(f"{path}: {kind}", flush=True)
    print(f"{len(paths):,} files, {failures} failures")
    return failures


def lint_file(path):
    for problem in lint_paths(path, select=["ALL"]).problems:
        if "internal error" in problem.message:
            print(problem.message)
            raise RuntimeError


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seed", type=int, default=1000, help="the first; the tests use 0-999")
    parser.add_argument("--originals", type=Path, help="damage the scripts of this folder instead")
    parser.add_argument(
        "--installed", action="store_true", help="lint the standard library, pandas and sklearn"
    )
    options = parser.parse_args()
    signal.signal(signal.SIGALRM, on_alarm)
    if options.installed:
        return lint_installed()
    originals = samples()
    if options.originals:
        paths = sorted(options.originals.rglob("*.py"))
        originals = [(path.name, path.read_text("utf-8", "replace")) for path in paths]
    return fuzz(options.seconds, options.seed, originals)


if __name__ == "__main__":
    sys.exit(1 if main() else 0)
