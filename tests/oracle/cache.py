"""Keep verdicts on disk, by a hash of the program and of the code that experiments on it."""

import json
from functools import cache
from hashlib import sha256
from pathlib import Path

from tests.oracle.experiment import Verdict, run_experiment


@cache
def _method():
    files = ("experiment.py", "harness.py", "rows.py")
    return b"".join(Path(__file__).with_name(name).read_bytes() for name in files)


def cached_experiment(program, folder):
    path = folder / f"{sha256(_method() + program.encode()).hexdigest()[:24]}.json"
    try:
        return Verdict(*json.loads(path.read_text()))
    except (FileNotFoundError, json.JSONDecodeError):
        verdict = run_experiment(program)
    folder.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(verdict))
    return verdict
