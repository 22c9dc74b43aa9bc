"""Time and memory of whole `leaklint check` processes, beside the fastest other leakage linters.

    python -m tests.benchmarks.linter_speed --corpus FOLDER --peers ENVIRONMENT

Prints the table of docs/performance.md. For Linux and macOS.
"""

import argparse
import compileall
import os
import platform
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import leaklint
from tests.benchmarks import workloads
from tests.sources.ordinary_files import WHOLE

LEAKLINT = [Path(sys.executable).with_name("leaklint"), "check"]
# A child's peak memory starts at its parent's, so a small process does the launching.
LAUNCHER = """
import os, sys, time
quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
started = time.perf_counter()
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
_, status, usage = os.wait4(child, 0)
print(time.perf_counter() - started, usage.ru_maxrss, os.waitstatus_to_exitcode(status))
"""
READ_AND_PARSE = """
import ast, json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).rglob("*.*py*"):
    texts = [path.read_bytes()]
    if path.suffix == ".ipynb":
        cells = json.loads(texts[0]).get("cells", [])
        texts = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    for text in texts:
        try:
            ast.parse(text)
        except SyntaxError:
            pass
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self):
        time = f"{self.seconds:.2f} s" if self.seconds >= 1 else f"{self.seconds * 1000:.0f} ms"
        return f"{time}, {self.megabytes:.0f} MB"


def run_once(command):
    launch = [sys.executable, "-S", "-c", LAUNCHER, *map(str, command)]
    seconds, peak, status = subprocess.check_output(launch, text=True).split()
    # Every workload holds a leak, so any other status means that the work was not done.
    if command[0] == LEAKLINT[0] and status != "1":
        sys.exit(f"exit status {status} from: {' '.join(map(str, command))}")
    return Cost(float(seconds), int(peak) * (1 if sys.platform == "darwin" else 1024) / 10**6)


def measure(rounds, *commands):
    """Median time and highest memory. The commands take turns, so that they share any noise."""
    runs = [[run_once(command) for command in commands] for _ in range(rounds)]
    return [
        Cost(statistics.median(run.seconds for run in own), max(run.megabytes for run in own))
        for own in zip(*runs, strict=True)
    ]


def corpus_rows(corpus, peers, rounds):
    ours, one_core, floor, *peer = measure(
        rounds,
        [*LEAKLINT, corpus],
        [*LEAKLINT, "--jobs", "1", corpus],
        [sys.executable, "-c", READ_AND_PARSE, corpus],
        *([[peers / "bin/ml-leakproof", "check", corpus]] if peers else []),
    )
    count = sum(path.suffix in (".py", ".ipynb") for path in corpus.rglob("*"))
    for label, cost in ((f"{count} real files", ours), ("The same with `--jobs 1`", one_core)):
        if peer:
            ratio = f"{peer[0].seconds / cost.seconds:.1f} times as fast"
            yield label, cost, f"`ml-leakproof check`: {peer[0]}", ratio
    yield "The same with `--jobs 1`", one_core, *against("`json` and `ast` alone", one_core, floor)


def small_file_rows(folder, peers, rounds):
    (small := folder / "small.py").write_text(WHOLE)
    others = {'`python -c "import click"`': [sys.executable, "-c", "import click"]}
    if peers:
        others = {"`mlguard-lint`": [peers / "bin/mlguard-lint", small], **others}
    ours, *costs = measure(rounds * 7, [*LEAKLINT, small], *others.values())
    for name, cost in zip(others, costs, strict=True):
        yield "One small file", ours, *against(name, ours, cost)


def growth_rows(folder, rounds):
    for lines in (5_000, 50_000):
        (folder / f"{lines}.py").write_text(workloads.long_script(lines))
    short, long = measure(rounds, [*LEAKLINT, folder / "5000.py"], [*LEAKLINT, folder / "50000.py"])
    yield "A script of 50,000 lines", long, *against("5,000 lines", long, short)

    for count in (200, 2_000):
        workloads.write_many_files(folder / str(count), count)
    one_core = [*LEAKLINT, "--jobs", "1"]
    few, many = measure(rounds, [*one_core, folder / "200"], [*one_core, folder / "2000"])
    yield "2,000 files with `--jobs 1`", many, *against("200 files", many, few)

    workloads.write_heavy_notebook(heavy := folder / "heavy.ipynb", megabytes=100)
    (cost,) = measure(rounds, [*LEAKLINT, heavy])
    yield f"A notebook with {heavy.stat().st_size / 10**6:.0f} MB of outputs", cost, "", ""


def against(name, ours, other):
    return f"{name}: {other}", f"{ours.seconds / other.seconds:.1f} times the time"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--corpus", type=Path, help="a folder of real scripts and notebooks")
    parser.add_argument("--peers", type=Path, help="a venv with ml-leakproof and mlguard-lint")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    # pip compiled the peers when it installed them; an editable install may have no bytecode.
    compileall.compile_dir(Path(leaklint.__file__).parent, quiet=1)
    print(
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, "
        f"Python {platform.python_version()}; rounds: {options.rounds}\n"
    )
    print("| Work | leaklint | Beside | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for rows in (
            corpus_rows(options.corpus, options.peers, options.rounds) if options.corpus else (),
            small_file_rows(Path(scratch), options.peers, options.rounds),
            growth_rows(Path(scratch), options.rounds),
        ):
            for row in rows:
                print("|", " | ".join(map(str, row)), "|", flush=True)


if __name__ == "__main__":
    main()
