"""A scratch project, sample programs, and ways to run the command and other real tools on them."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from leaklint.cli.group import leaklint

CHECKOUT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "leaklint"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files, signals or shells")

SETUP = """\
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
X = pd.read_csv("customers.csv")
y = X.pop("churned")
scaler = StandardScaler()
"""
FIT = "X_scaled = scaler.fit_transform(X)\n"
EVALUATE = """\
X_train, X_test, y_train, y_test = train_test_split(X_scaled, y)
model = LogisticRegression().fit(X_train, y_train)
print(model.score(X_test, y_test))
"""
LEAKY = SETUP + FIT + EVALUATE  # LKL101, small, at 8:12
CLEAN = SETUP + "X_scaled = X\n" + EVALUATE
OPT_IN = SETUP + "X_scaled = pd.get_dummies(X)\n" + EVALUATE  # LKL106, at 8:12
LARGE = """\
from sklearn.feature_extraction.text import CountVectorizer
A = CountVectorizer().fit_transform(X_train)
B = CountVectorizer().fit_transform(X_test)
"""  # LKL202, large, at 3:5
HELPER = "def prepare(table):\n    return StandardScaler().fit_transform(table)\n"
CALL = "X_scaled = prepare(X)\n"


def notebook(*sources, tags=None, count=None):
    """A notebook as Jupyter saves it. `tags` maps cell numbers to lists."""
    cells = [
        {
            "cell_type": "code",
            "execution_count": count,
            "metadata": {"tags": (tags or {}).get(number, [])},
            "outputs": [],
            "source": source.splitlines(keepends=True),
        }
        for number, source in enumerate(sources, 1)
    ]
    return json.dumps(
        {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=1
    )


def write(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def invoke(*arguments, **options):
    """The command, run in this process."""
    return CliRunner().invoke(leaklint, arguments, catch_exceptions=False, **options)


def report(*arguments, **options):
    return json.loads(invoke("check", "--format", "json", *arguments, **options).stdout)


def found(*arguments, **options):
    """The path and code of each finding, in a run that has no problems."""
    document = report(*arguments, **options)
    assert document["problems"] == []
    return [(Path(each["path"]).as_posix(), each["code"]) for each in document["findings"]]


def run(*command, env=None, **options):
    # Within a git hook, `GIT_DIR` and its kin would point git at the real repository.
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    options = {"capture_output": True, "encoding": "utf-8", "timeout": 600, **options}
    return subprocess.run(command, env={**inherited, **(env or {})}, check=False, **options)


def git(*arguments, **options):
    settings = ("user.name=test", "user.email=test@example.com", "commit.gpgsign=false")
    return run("git", *(word for s in settings for word in ("-c", s)), *arguments, **options)


def publish(folder):
    """Commit a copy of the product as it is on disk to a new repository."""
    for name in ("leaklint", "rules"):
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(CHECKOUT / name, folder / name, ignore=ignore)
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml", "action.yml"):
        shutil.copy(CHECKOUT / name, folder)
    for step in (["init"], ["add", "."], ["commit", "-m", "Publish"]):
        git(*step, cwd=folder).check_returncode()
    return git("rev-parse", "HEAD", cwd=folder).stdout.strip()


def recipes(page, language):
    """The code blocks of a page of the docs."""
    text = (CHECKOUT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)
