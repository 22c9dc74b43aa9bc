"""The share of a folder's findings that `--fix` mends, at each level. No file is changed or run.

python -m tests.benchmarks.fixed_share FOLDER... [--why]
"""

import argparse
import os
import shutil
import tempfile
from collections import Counter

from leaklint import api
from leaklint.reports import Style
from leaklint.reports.fixes import withheld_lines
from leaklint.results import Details
from leaklint.settings import Options

_OPTIONS = Options(find_settings=False)
# Without these, the share can be compared with that of the first release.
_LATER_RULES = ("LKL205", "LKL305", "LKL306", "LKL307", "LKL308", "LKL501", "LKL502")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+")
    parser.add_argument("--why", action="store_true", help="say why each finding is left")
    arguments = parser.parse_args()
    before = api.run(arguments.folders, _OPTIONS)
    for unsafe in (False, True):
        with tempfile.TemporaryDirectory() as scratch:
            for number, folder in enumerate(arguments.folders):
                shutil.copytree(folder, os.path.join(scratch, str(number)))
            details = Details(fixing="write", unsafe_fixes=unsafe)
            after = api.run([scratch], _OPTIONS, details=details)
            again = api.run(
                [path for path, done in after.mended if done.findings], _OPTIONS, details=details
            )
        print("--fix --unsafe-fixes" if unsafe else "--fix")
        report(before, after, again, unsafe)
    for line in withheld_lines(after, Style()) if arguments.why else ():
        print(line.removeprefix(scratch).split(os.sep, 3)[-1])


def report(before, after, again, unsafe):
    found, left = (Counter(entry.finding.code for entry in run.entries) for run in (before, after))
    print(" ", ", ".join(f"{c} {found[c] - left[c]}/{found[c]}" for c in sorted(found)))
    for title, codes in (("all rules", found), ("the first rules", found.keys() - _LATER_RULES)):
        total, fixed = sum(found[c] for c in codes), sum(found[c] - left[c] for c in codes)
        print(f"  Of {title}: {fixed} of {total} fixed ({fixed / max(total, 1):.1%}).")
    findings = (entry.finding for entry in before.entries)
    marked = Counter(
        os.path.basename(f.path) for f in findings if f.fixable or (unsafe and f.unsafe_fixable)
    )
    mended = Counter({os.path.basename(path): done.findings for path, done in after.mended})
    print(f"  Marked: {marked.total()}; of those not fixed: {(marked - mended).total()}.")
    print(f"  Findings that a second run mends: {sum(done.findings for _, done in again.mended)}.")
    for problem in after.problems:
        if problem.level == "error":
            print(f"  {os.path.basename(problem.path)}: {problem.message}")


if __name__ == "__main__":
    main()
