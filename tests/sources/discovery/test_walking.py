import os
import subprocess
import sys

import pytest

from leaklint.sources.discovery import find_files
from tests.scratch import LEAKY, report
from tests.sources.discovery.folders import found, write

pytestmark = pytest.mark.usefixtures("project")
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")


def test_a_folder_gives_scripts_and_notebooks_in_a_stable_order():
    write(
        "b.py", "a/z.IPYNB", "a/数据 1.py", "a.pyw", "data.csv", "run", ".hidden/c.py", "d.py/e.py"
    )
    assert found(".") == [".hidden/c.py", "a/z.IPYNB", "a/数据 1.py", "a.pyw", "b.py", "d.py/e.py"]


def test_a_named_file_is_taken_whatever_its_suffix_and_only_once():
    write("run", "src/a.py")
    twice = ["src/a.py", "./src", "src/../src/a.py", os.path.abspath("src")]
    assert found("run", *twice) == ["run", "src/a.py"]


def test_other_files_are_skipped_on_request():
    write("a.py", "notes.md", "LICENSE", text=LEAKY)
    write("train", text="#!/usr/bin/env python3\n" + LEAKY)
    write("build", text="#!/bin/sh\npython a.py\n")
    others = ["notes.md", "LICENSE", "build"]
    assert report("--skip-other-files", *others, "a.py", "train")["files"] == 2
    assert report("--skip-other-files", *others)["files"] == 0
    assert report("--skip-other-files", "gone")["problems"]


def test_environments_and_checkpoints_are_passed_over():
    write("a.py", ".venv/b.py", "x/.ipynb_checkpoints/c.ipynb", "ml/pyvenv.cfg", "ml/lib/d.py")
    write("base/conda-meta/history", "base/e.py")
    assert found(".") == ["a.py"]
    assert found(".venv", "ml") == [".venv/b.py", "ml/lib/d.py"]


def test_ignore_files_stop_at_the_top_of_a_repository():
    write(".gitignore", text="*.py\n")
    write("clone/.git/HEAD", "clone/src/a.py", "loose/b.py")
    assert found(".") == found("clone/src") == ["clone/src/a.py"]
    assert found("loose") == ["loose/b.py"]


def test_what_is_named_is_checked_even_if_ignored_or_excluded():
    write(".git/HEAD", "out/a.py", "out/a.gen.py", "old/b.py")
    write(".gitignore", text="out/\n*.gen.py\n")
    assert found("out", "old", exclude=["old"]) == ["old/b.py", "out/a.py"]
    assert found("out/a.gen.py", force=True) == ["out/a.gen.py"]


@pytest.mark.parametrize("pattern", ["old", "old/", "/old", "old/*", "old/**", "b.*"])
def test_excludes_apply_to_named_files_only_when_forced(pattern):
    write("a.py", "old/deep/b.py")
    assert found(".", exclude=[pattern]) == ["a.py"]
    assert found("old/deep/b.py", exclude=[pattern]) == ["old/deep/b.py"]
    assert found("a.py", "old/deep/b.py", exclude=[pattern], force=True) == ["a.py"]


def test_excludes_are_relative_to_the_root():
    write("dist/app/old/a.py", "dist/app/src/old/b.py", "dist/app/.ipynb_checkpoints/c.ipynb")
    options = {"exclude": ["/old"], "root": "dist/app", "force": True}
    assert found("dist/app", **options) == ["dist/app/src/old/b.py"]
    assert found("dist/app/.ipynb_checkpoints/c.ipynb", **options) == []


def test_a_missing_path_is_an_error_and_the_rest_are_found():
    write("a.py")
    files, (problem,) = find_files(["gone.py", "a.py", "gone.py"])
    assert files == ["a.py"]
    assert problem == ("gone.py", None, None, "error", "no such file or directory")


def test_an_unreadable_folder_is_an_error_and_the_rest_are_found(monkeypatch):
    write("a.py", "locked/b.py")
    list_folder = os.scandir

    # Permissions would not stop a test that runs as root.
    def refuse_locked(path):
        if path == "locked":
            raise PermissionError(13, "Permission denied")
        return list_folder(path)

    monkeypatch.setattr(os, "scandir", refuse_locked)
    files, (problem,) = find_files(["."])
    assert files == ["a.py"]
    assert problem == ("locked", None, None, "error", "cannot be read: permission denied")


@posix_only
def test_links_and_pipes_neither_hang_nor_repeat_a_file():
    write("src/b.py", "elsewhere/c.py")
    links = {"loop": "..", "a.py": "b.py", "c.py": "../elsewhere/c.py", "self.py": "self.py"}
    for name, target in links.items():
        os.symlink(target, f"src/{name}")
    os.mkfifo("src/pipe.py")
    files, problems = find_files(["src"])
    assert files == ["src/b.py", "src/c.py"]
    assert problems == [("src/self.py", None, None, "warning", "skipped a broken link")]


def test_the_usual_path_imports_nothing_slow():
    write("a.py", text="a = 1\n")
    program = (
        "import sys; from leaklint.sources import discovery, read_source;"
        "read_source(discovery.find_files(['.'])[0][0]);"
        "print({'pathspec', 'nbformat', 'json', 'leaklint.sources.recovery'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
