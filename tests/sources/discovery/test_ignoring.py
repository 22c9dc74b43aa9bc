"""Ignore files, with git itself as the judge."""

import os
import random
import subprocess
from itertools import product

import pytest

from tests.sources.discovery.folders import found, write

FILES = [
    "/".join([*folders, name])
    for depth in range(3)
    for folders in product(["d", "e"], repeat=depth)
    for name in ("a.py", "b.py", " a.py", "!a.py")
]
PARTS = ["d", "e", "a.py", "b.py", "*", "**", "*.py", "?", "[a-d]*", "[!a].py", ".", "..", ""]


@pytest.fixture(autouse=True)
def repository(project):
    subprocess.run(["git", "init", "-q"], check=True)


def listed_by_git():
    settings = ["-c", f"core.excludesFile={os.devnull}", "-c", "core.ignoreCase=false"]
    listing = ["git", *settings, "ls-files", "-oz", "--exclude-standard", "*.py"]
    return sorted(subprocess.check_output(listing, text=True).split("\0")[:-1])


@pytest.mark.parametrize(
    "pattern",
    [
        *("./a.py", "./d/", "d//", "//a.py", "d//a.py", "d/./a.py", "d/../a.py", "/", "."),
        *("a.py  ", "a.py\t", "a.py\\ ", " a.py", "d/ ", "\\!a.py", "!!a.py", "a.py\\", "[a.py"),
        *("**", "**/", "/**", "d/**", "d/**/", "d/**/a.py", "d/*/", "a.py/", "[z-a].py", "[^a].py"),
    ],
)
def test_one_pattern(pattern):
    write(*FILES)
    write(".gitignore", text=pattern + "\n")
    assert sorted(found(".")) == listed_by_git()


def test_random_patterns_in_nested_files():
    write(*FILES)
    chance = random.Random(0)

    def pattern():
        glob = "/".join(chance.choices(PARTS, k=chance.choice([1, 1, 1, 2, 2, 3])))
        return chance.choice(["", "", "/", "!", "!/"]) + glob + chance.choice(["", "", "/"])

    for _ in range(200):
        texts = ["\n".join(pattern() for _ in range(count)) for count in (4, 2)]
        write(".gitignore", text=texts[0])
        write("d/.gitignore", text=texts[1])
        assert sorted(found(".")) == listed_by_git(), texts


def test_ignore_files_are_read_as_git_reads_them():
    patterns = "\ufeff/top.py\r\n# note\r\nout/\r\n*.gen.py\r\ndata/*\r\n!data/keep.py\r\n"
    write(
        ".gitignore", text=patterns + "logs/**\n!logs/a.py\n**/tmp\n\\#a.py\n[\n!\nold\n!old/a.py"
    )
    write("src/.gitignore", text="!b.gen.py\n/local.py\n")
    write(".git/info/exclude", text="mine.py\n")
    names = (
        "top mine a.gen b.gen local #a out/a data/a data/keep data/x/a logs/a logs/b tmp/a old/a"
    )
    write(*(f"{folder}{name}.py" for folder in ("", "src/") for name in names.split()))
    by_git = listed_by_git()
    assert sorted(found(".")) == sorted(by_git)
    assert sorted(found("src")) == sorted(name for name in by_git if name.startswith("src/"))


def test_a_folder_that_is_taken_back_does_not_take_back_its_files():
    write("src/a.py", "src/keep.py")
    for folder in ("src", "/src", "*/", "**/src"):
        write(".gitignore", text=f"*\n!{folder}\n!keep.py\n")
        assert found(".") == ["src/keep.py"]
