import os
import shlex
import shutil
import sysconfig

import pytest

from tests.scratch import COMMAND, posix_only, run


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("ex", ["explain"]),
        ("check --min", ["--min-impact"]),
        ("check --format g", ["github", "gitlab"]),
        ("check --select LKL101,LKL304", ["LKL101,LKL304"]),
        ("--ignore separate-v", ["separate-vectorizers"]),
        ("explain LKL2", ["LKL201", "LKL202", "LKL203", "LKL204", "LKL205"]),
    ],
)
def test_what_is_offered(line, offered):
    request = {
        "_LEAKLINT_COMPLETE": "bash_complete",
        "COMP_WORDS": f"leaklint {line}",
        "COMP_CWORD": str(len(line.split())),
    }
    assert run(*COMMAND, env=request).stdout.split() == [f"plain,{word}" for word in offered]


@posix_only
def test_the_bash_recipe():
    if not shutil.which("bash") or run("bash", "-c", "((BASH_VERSINFO > 4))").returncode:
        pytest.skip("needs a recent bash")
    script = f"""
        PATH={shlex.quote(sysconfig.get_path("scripts"))}{os.pathsep}$PATH
        eval "$(_LEAKLINT_COMPLETE=bash_source leaklint)"
        COMP_WORDS=(leaklint explain LKL101) COMP_CWORD=2
        _leaklint_completion leaklint
        echo "${{COMPREPLY[@]}}"
    """
    assert run("bash", "-c", script).stdout == "LKL101\n"
