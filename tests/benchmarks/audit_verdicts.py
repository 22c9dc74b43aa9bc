"""How often the audit clears a faulty file, and how often a correct one.

python -m tests.benchmarks.audit_verdicts LABELS FOLDER [--reasons]

LABELS has a JSON object a line: `blob`, `path`, and `findings`, each with `sure`. FOLDER has the
files, each named `f`, the first 12 characters of its blob, and its suffix.
"""

import argparse
import json
import re
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from leaklint import audit_paths


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--reasons", action="store_true", help="why correct files are not clear")
    arguments = parser.parse_args()
    groups = {"faulty": {}, "correct": {}, "doubtful": {}}
    for label in map(json.loads, arguments.labels.read_text(encoding="utf-8").splitlines()):
        name = f"f{label['blob'][:12]}{Path(label['path']).suffix}"
        sure = [finding["sure"] for finding in label["findings"]]
        group = "faulty" if any(sure) else "doubtful" if sure else "correct"
        groups[group][name] = audit_alone(arguments.folder / name)
    report(**groups)
    if arguments.reasons:
        list_reasons(groups["correct"])


def audit_alone(path):
    """Strangers' files share names such as `train.csv`, and are no stages of one project."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "leaklint.toml").touch()
        return audit_paths(shutil.copy(path, scratch))


def report(faulty, correct, doubtful):
    passed = [name for name, audit in faulty.items() if audit.is_clear]
    print(f"With a sure fault: {share(passed, faulty)} pass --require-clear", *passed)
    unsure = {name: audit for name, audit in doubtful.items() if audit.scores}
    scored = {name: audit for name, audit in correct.items() if audit.scores}
    for title, audits in (("Correct", scored), ("With only unsure faults", unsure)):
        passed = [audit for audit in audits.values() if audit.is_clear]
        strictly = [audit for audit in passed if {s.verdict for s in audit.scores} == {"clear"}]
        print(
            f"{title}, and with a score: {share(passed, audits)} pass; "
            f"{share(strictly, audits)} also have no score on the training rows"
        )


def share(part, whole):
    return f"{len(part)} of {len(whole)} ({len(part) / max(len(whole), 1):.1%})"


def list_reasons(audits):
    kinds = Counter()
    for name, audit in audits.items():
        reasons = {(at.cell or 0, at.line): at for s in audit.scores for at in s.reasons}
        for (cell, line), reason in sorted(reasons.items())[:6]:
            print(f"{name}:{cell}:{line}: {reason.message} | {reason.code.strip()[:110]!r}")
        if rules := {leak.rule for score in audit.scores for leak in score.findings}:
            print(f"{name}: leaky, by", *sorted(rules))
        kinds.update({re.sub("`.*?`", "_", reason.message) for reason in reasons.values()})
    for message, files in kinds.most_common():
        print(f"{files:4} files: {message}")


if __name__ == "__main__":
    main()
