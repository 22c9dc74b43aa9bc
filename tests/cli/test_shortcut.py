import pytest

from leaklint.cli.check import check
from leaklint.cli.checking import Flags
from leaklint.cli.shortcut import plain_flags
from tests.scratch import posix_only


@posix_only
@pytest.mark.parametrize(
    "line",
    [
        "check",
        "check a.py src",
        "a.py --no-cache",
        "check --format json --jobs 2 . --exit-zero",
        "check --force-exclude --skip-other-files --with-dependents a.py",
    ],
)
def test_a_plain_command_line_means_what_it_means_to_click(line):
    words = line.split()
    parsed = check.make_context("check", words[words[0] == "check" :]).params
    assert Flags(**plain_flags(words)) == Flags(**parsed)


@pytest.mark.parametrize(
    "line",
    [
        "",
        "audit a.py",
        "chek",
        "--version",
        "check -",
        "check --help",
        "check --fix",
        "check --format",
        "check --format xml",
        "check --format=json",
        "check --jobs 0",
        "check -- -a.py",
    ],
)
def test_any_other_is_left_to_click(line):
    assert plain_flags(line.split()) is None
