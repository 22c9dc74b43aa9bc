"""The time from an edit to its diagnostics, and the server's memory over many edits.

    python -m tests.benchmarks.server_speed --corpus FOLDER

Prints the table of docs/editors.md. For Linux and macOS.
"""

import argparse
import contextlib
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from leaklint.sources import UnreadableFileError, read_source
from tests.scratch import CALL, EVALUATE, HELPER, LEAKY, SETUP, write
from tests.server.editor import Editor

LEAKLINT = Path(sys.executable).with_name("leaklint")
# It is broken after most of its keystrokes, as a line is in real typing.
TYPED = "\nz=f(1)"


def notebooks_in(corpus):
    for path in sorted(corpus.rglob("*.ipynb")):
        with contextlib.suppress(UnreadableFileError):
            if cells := [cell.text for cell in read_source(str(path)).cells.values()]:
                yield path, cells


def seconds_to_diagnostics(editor, uri, typed):
    started = time.perf_counter()
    editor.replace(uri, "", typed)
    wanted = {"uri": uri, "version": editor.versions[uri]}
    while not wanted.items() <= (editor.listen().get("params") or {}).items():
        pass
    return time.perf_counter() - started


def seconds_of_command(number):
    path = write("small.py", f"{LEAKY}# {number}\n")
    started = time.perf_counter()
    assert subprocess.run([LEAKLINT, "check", path], capture_output=True).returncode == 1
    return time.perf_counter() - started


def latency(notebooks):
    """The command takes its turn after each notebook, so that both meet the same load."""
    chance, edits, commands = random.Random(0), [], []
    with Editor(command=[LEAKLINT, "server"]) as editor:
        for path, sources in notebooks:
            notebook, cells = editor.open_notebook(path, *sources)
            cell = chance.choice(cells)
            editor.shown(cell)
            edits += (seconds_to_diagnostics(editor, cell, character) for character in TYPED)
            editor.close_notebook(notebook)
            commands.append(seconds_of_command(len(commands)))
    command, p95 = statistics.median(commands), statistics.quantiles(edits, n=20)[-1]
    print(f"| Edits, in {len(notebooks)} notebooks | {len(edits):,} |")
    print(f"| Edit to diagnostics, median | {statistics.median(edits) * 1000:.0f} ms |")
    print(f"| The same, 95th percentile | {p95 * 1000:.0f} ms |")
    print(f"| The same, slowest | {max(edits) * 1000:.0f} ms |")
    print(f"| `leaklint check` on one small file, median | {command * 1000:.0f} ms |")
    print(f"| The 95th percentile, as a share of that | {p95 / command:.2f} |")


def memory(sources):
    """A real notebook and a module that it imports are edited in turn."""
    with Editor(command=[LEAKLINT, "server"]) as editor:
        helper = editor.open("helper.py", SETUP + HELPER)
        leak = "from helper import prepare\n" + SETUP + CALL + EVALUATE
        _, cells = editor.open_notebook("long.ipynb", leak, *sources)
        sizes = []
        for edit in range(1, 2001):
            seconds_to_diagnostics(editor, cells[0] if edit % 2 else helper, "#")
            if edit in (100, 500, 1000, 2000):
                size = subprocess.check_output(["ps", "-o", "rss=", "-p", str(editor.process.pid)])
                sizes.append(f"{int(size) / 1024:.0f}")
    print(f"| Memory after 100, 500, 1,000 and 2,000 edits | {', '.join(sizes)} MB |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True, help="a folder of real notebooks")
    notebooks = list(notebooks_in(parser.parse_args().corpus.resolve()))
    by_length = sorted((sources for _, sources in notebooks), key=lambda cells: len("".join(cells)))
    print("| Measure | Value |\n|---|---|")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        latency(notebooks)
        memory(by_length[len(by_length) // 2])


if __name__ == "__main__":
    main()
