"""The share of a folder's findings that `--fix` mends. The folder is copied, and never run.

python -m tests.benchmarks.fixed_share FOLDER [--why]
"""

import argparse
import os
import shutil
import tempfile
from collections import Counter

from leaklint import api
from leaklint.fixes.change import Doubt
from leaklint.fixes.code.program import Program
from leaklint.fixes.engine.planning import attempts, plan
from leaklint.results import Details
from leaklint.runner.linter import Linter
from leaklint.settings import Options, SettingsFinder
from leaklint.sources import read_source

_OPTIONS = Options(find_settings=False)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--why", action="store_true", help="say why each finding is left")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(arguments.folder, os.path.join(scratch, "copy"))
        before = api.run([copy], _OPTIONS)
        after = api.run([copy], _OPTIONS, details=Details(fixing="write"))
        again = api.run([copy], _OPTIONS, details=Details(fixing="write"))
        if arguments.why:
            for path in sorted({entry.finding.path for entry in after.entries}):
                explain(path)
    report(before, after, again)


def report(before, after, again):
    found, left = (Counter(entry.finding.code for entry in run.entries) for run in (before, after))
    for code in sorted(found):
        print(f"{code}  {found[code] - left[code]:4} of {found[code]}")
    fixed = found.total() - left.total()
    share = fixed / max(found.total(), 1)
    print(f"Fixed {fixed} of {found.total()} ({share:.1%}), in {len(after.mended)} files.")
    marked = Counter(entry.finding.path for entry in before.entries if entry.finding.fixable)
    mended = Counter({path: done.findings for path, done in after.mended})
    print(f"Marked fixable: {marked.total()}; of those not fixed: {(marked - mended).total()}.")
    print(f"Files that a second run changes: {len(again.mended)}.")
    for problem in (*before.problems, *after.problems):
        if problem.level == "error":
            print(f"{os.path.basename(problem.path)}: {problem.message}")


def explain(path):
    source = read_source(path)
    program = Program(source)
    for detection in Linter(SettingsFinder(_OPTIONS)).judge(source).live:
        reasons = []
        for rewrite, _ in attempts([detection]):
            try:
                plan(program, rewrite, detection)
                reasons.append("THE RESULT FAILS THE CHECKS")
            except Doubt as doubt:
                reasons.append(str(doubt))
        cell, line, *_ = source.span(detection.at.site.node)
        place = f"{os.path.basename(path)}:{f'cell {cell}:' if cell else ''}{line}"
        print(place, detection.code, "; ".join(dict.fromkeys(reasons)) or "no rewrite")


if __name__ == "__main__":
    main()
