"""Time and memory of whole `leaklint check` processes, beside the fastest other leakage linters.

    python -m tests.benchmarks.linter_speed --peers VENV --repositories FOLDER --corpus FOLDER

Prints the tables of docs/performance.md. No file in those folders is changed.
"""

import argparse
import compileall
import os
import platform
import random
import re
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

import leaklint
from tests.benchmarks import workloads
from tests.benchmarks.timing import Command, measure, total, typical
from tests.sources.ordinary_files import WHOLE

HOOK = ("--force-exclude", "--skip-other-files", "--with-dependents")
EDITS = 7


def check(*arguments, statuses=(1,), **options):
    """Every generated workload holds a leak."""
    words = [Path(sys.executable).with_name("leaklint"), "check", *arguments]
    return Command(words, statuses=statuses, **options)


def ratio(ours, other):
    return f"{ours.seconds / other.seconds:.2f}"


def measure_repository(repository, peers, scratch, rounds):
    """Cold, warm, and ml-leakproof."""
    runs = []
    for _ in range(rounds):
        with tempfile.TemporaryDirectory(dir=scratch) as cache:
            # Some hold a file that is no Python, such as a template.
            ours = check(".", folder=repository, cache=cache, statuses=(0, 1, 2))
            peer = Command([peers / "bin/ml-leakproof", "check", "."], repository)
            runs.append((ours.run(), ours.run(), peer.run()))
    return [typical(own) for own in zip(*runs, strict=True)]


def repository_rows(costs):
    cold, warm, peer = map(total, zip(*costs.values(), strict=True))
    beside = f"`ml-leakproof check`: {peer}"
    yield f"{len(costs)} repositories, cold", cold, beside, ratio(cold, peer), "0.5, 300 MB"
    name = max(costs, key=lambda name: costs[name][0].seconds / costs[name][2].seconds)
    worst, _, theirs = costs[name]
    label = f"The worst of them, {name}"
    yield label, worst, f"`ml-leakproof check`: {theirs}", ratio(worst, theirs), "2"
    yield f"{len(costs)} repositories, warm", warm, beside, ratio(warm, peer), "0.15"


def hook_rows(repositories, peers, scratch, rounds):
    largest = max(repositories, key=lambda it: sum(p.stat().st_size for p in it.rglob("*.py")))
    copy = Path(shutil.copytree(largest, scratch / "hook"))
    options = {"folder": copy, "cache": scratch / "hook-cache", "statuses": (0, 1, 2)}
    files = sorted(path.relative_to(copy) for path in copy.rglob("*.py"))

    def after_an_edit(path):
        with (copy / path).open("a") as file:
            file.write("\nEDITED = True\n")
        return check(*HOOK, path, **options).run()

    check(".", **options).run()
    check(*HOOK, files[0], **options).run()
    (pyflakes,) = measure(rounds, Command([peers / "bin/pyflakes", "."], copy))
    usual = typical([after_an_edit(path) for path in random.Random(0).sample(files, EDITS)])
    imported, title = most_imported(copy, files), largest.name.rpartition("+")[2]
    for label, cost in (
        (f"The hook in {title}, after one edit: the median of {EDITS} files", usual),
        (f"The same, for its most imported module, `{imported}`", after_an_edit(imported)),
    ):
        yield label, cost, f"`pyflakes` on all of it: {pyflakes}", ratio(cost, pyflakes), "2"


def most_imported(root, files):
    texts = ((root / path).read_text(errors="replace") for path in files)
    counts = Counter(name for text in texts for name in re.findall(r"from ([\w.]+) import", text))
    return max(files, key=lambda path: counts[".".join(path.with_suffix("").parts)])


def corpus_rows(corpus, peers, rounds):
    theirs = Command([peers / "bin/ml-leakproof", "check", corpus])
    ours, one_core, peer = measure(rounds, check(corpus), check("--jobs", "1", corpus), theirs)
    count = sum(path.suffix in (".py", ".ipynb") for path in corpus.rglob("*"))
    beside = f"`ml-leakproof check`: {peer}"
    yield f"{count} single files, cold", ours, beside, ratio(ours, peer), "0.25"
    yield "The same with `--jobs 1`", one_core, beside, ratio(one_core, peer), ""


def small_file_rows(scratch, peers, rounds):
    (folder := scratch / "small").mkdir()
    (small := folder / "small.py").write_text(WHOLE)
    warm = check(small, cache=scratch / "small-cache")
    warm.run()
    theirs = Command([peers / "bin/mlguard-lint", small])
    cold, again, peer = measure(rounds * 7, check(small), warm, theirs)
    for label, cost in (("One small file, cold", cold), ("One small file, warm", again)):
        yield label, cost, f"`mlguard-lint`: {peer}", ratio(cost, peer), "2"


def growth_rows(scratch, rounds):
    for label, count, write, flags in (
        ("lines of one script", 5_000, workloads.write_long_script, ()),
        ("files", 100, workloads.write_many_files, ("--jobs", "1")),
        ("modules that star-import three", 35, workloads.write_star_chain, ("--jobs", "1")),
        ("findings, marked as fixable", 50, workloads.write_many_leaks, ()),
        ("fixes, with `--diff`", 50, workloads.write_many_leaks, ("--diff",)),
    ):
        folders = [Path(tempfile.mkdtemp(dir=scratch)) for _ in range(2)]
        for folder, size in zip(folders, (count, 10 * count), strict=True):
            write(folder, size)
        few, many = measure(rounds, *(check(*flags, ".", folder=folder) for folder in folders))
        yield f"{10 * count:,} {label}", many, f"{count:,}: {few}", ratio(many, few), "15"


def heavy_file_rows(scratch, rounds):
    workloads.write_heavy_notebook(notebook := scratch / "heavy.ipynb", megabytes=100)
    workloads.write_long_list(script := scratch / "list.py", megabytes=8)
    labels = ("A notebook with 100 MB of outputs", "A script with a list of 8 MB")
    for label, cost in zip(labels, measure(rounds, check(notebook), check(script)), strict=True):
        yield label, cost, "", "", ""


def show(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def show_head(*titles):
    print()
    show(*titles)
    print("|---" * len(titles) + "|")


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    folder = {"type": lambda path: Path(path).absolute()}
    parser.add_argument("--peers", **folder, help="a venv: ml-leakproof, mlguard-lint, pyflakes")
    parser.add_argument("--repositories", **folder, help="a folder of whole repositories")
    parser.add_argument("--corpus", **folder, help="a folder of real scripts and notebooks")
    parser.add_argument(
        "--rounds", type=int, default=3, help="the longest rows run a third as often"
    )
    options = parser.parse_args()
    if (options.repositories or options.corpus) and not options.peers:
        parser.error("--repositories and --corpus need --peers")
    return options


def main():
    options = parse_options()
    peers, rounds, few_rounds = options.peers, options.rounds, max(1, options.rounds // 3)
    # pip compiled the peers when it installed them; an editable install may have no bytecode.
    compileall.compile_dir(Path(leaklint.__file__).parent, quiet=1)
    print(
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, "
        f"Python {platform.python_version()}; rounds: {rounds}, and {few_rounds} for the longest"
    )
    with tempfile.TemporaryDirectory() as name:
        scratch, costs = Path(name), {}
        whole = sorted(
            filter(Path.is_dir, options.repositories.iterdir() if options.repositories else ())
        )
        if whole:
            show_head("Repository", "Cold", "Warm", "`ml-leakproof check`", "Cold, as a ratio")
        for repository in whole:
            title = repository.name.rpartition("+")[2]
            cold, warm, peer = costs[title] = measure_repository(
                repository, peers, name, few_rounds
            )
            show(title, cold, warm, peer, ratio(cold, peer))
        show_head("Work", "leaklint", "Beside", "Ratio", "Aim")
        for rows in (
            repository_rows(costs) if whole else (),
            hook_rows(whole, peers, scratch, few_rounds) if whole else (),
            corpus_rows(options.corpus, peers, rounds) if options.corpus else (),
            small_file_rows(scratch, peers, rounds) if peers else (),
            growth_rows(scratch, few_rounds),
            heavy_file_rows(scratch, few_rounds),
        ):
            for row in rows:
                show(*row)


if __name__ == "__main__":
    main()
