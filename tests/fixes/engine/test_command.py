"""`--fix` and `--diff` as a user meets them, and the ways in which writing can fail."""

import errno
import json
import os
import sys
from pathlib import Path

import pytest

from leaklint.fixes.engine import planning
from leaklint.runner import fixing
from tests.fixes.output.test_preserving import MENDED, MOVED
from tests.scratch import COMMAND, EVALUATE, FIT, LEAKY, SETUP, invoke, notebook, run, write

OUT_OF_DATE = "Scores and stored outputs are now out of date"
UNFIXABLE = LEAKY.replace("StandardScaler", "TSNE")
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files and signals")
UNSAFE = LEAKY.replace(FIT, FIT + "X_scaled = np.hstack([X_scaled, X_scaled**2])\n")


@pytest.fixture
def script(project):
    write("train.py", LEAKY)
    return project / "train.py"


def test_fix_reports_what_remains_and_is_done_in_one_run(script):
    write("other.py", UNFIXABLE)
    result = invoke("check", "--fix", "--format", "concise")
    assert (result.exit_code, script.read_text()) == (1, MENDED)
    assert result.stdout.startswith("other.py:8:12: LKL101")
    assert result.stderr.startswith(f"Fixed 1 finding in train.py.\n{OUT_OF_DATE}")
    again = invoke("check", "--fix", "train.py")
    assert (again.exit_code, again.stderr, script.read_text()) == (0, "", MENDED)


def test_workers_fix_too(script):
    write("second.py", LEAKY)
    assert invoke("check", "--fix", "--jobs", "2").exit_code == 0
    assert script.read_text() == Path("second.py").read_text() == MENDED


def test_reports_say_what_can_be_fixed(script):
    write("other.py", UNFIXABLE)
    other, train, summary = invoke("check", "--format", "concise").stdout.splitlines()
    assert other.endswith("[small]") and train.endswith("[small] [fixable]")
    assert "; 1 fixable with --fix." in summary
    found = json.loads(invoke("check", "--format", "json").stdout)["findings"]
    assert [finding["fixable"] for finding in found] == [False, True]


def test_marking_imports_neither_libcst_nor_nbformat(script):
    write("n.ipynb", notebook(LEAKY))
    result = run(sys.executable, "-X", "importtime", *COMMAND[1:], "--jobs", "1", ".")
    assert "2 fixable" in result.stdout
    assert "libcst" not in result.stderr and "nbformat" not in result.stderr


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_diff_writes_nothing_and_can_be_applied(script, newline):
    before, after = (f"if 1:\n\tpass\n{text}".replace("\n", newline) for text in (LEAKY, MENDED))
    script.write_bytes(before.encode())
    result = invoke("check", "--diff", "--fix", "train.py")
    assert (result.exit_code, script.read_bytes()) == (1, before.encode())
    assert result.stderr == "Would fix 1 finding in 1 file; 0 would remain.\n"
    if sys.platform != "win32":
        Path("fix.patch").write_bytes(result.stdout_bytes)
        assert run("git", "apply", "-p0", "fix.patch").returncode == 0
        assert script.read_bytes() == after.encode()


def test_the_diff_of_a_notebook_is_by_cell_and_printable(project):
    write("n.ipynb", notebook(SETUP, FIT + "# \x1b[2J", EVALUATE))
    lines = invoke("check", "--diff").stdout.splitlines()
    assert [line for line in lines if line[:3] == "---"] == [f"--- n.ipynb:cell {n}" for n in "23"]
    assert " # \\x1b[2J" in lines


@pytest.mark.parametrize(("given", "back"), [(LEAKY, MENDED), (UNFIXABLE, UNFIXABLE)])
def test_standard_input_comes_back_on_standard_output(script, given, back):
    result = invoke("check", "--fix", "--stdin-filename", "train.py", input=given)
    assert (result.stdout, script.read_text()) == (back, LEAKY)


@pytest.mark.parametrize(
    "flags", [["--fix", "--write-baseline", "b.json"], ["--diff", "--format", "json"]]
)
def test_flags_that_do_not_go_together(script, flags):
    assert (invoke("check", *flags).exit_code, script.read_text()) == (2, LEAKY)


def test_suppressed_baselined_and_unselected_findings_stay(script):
    assert invoke("check", "--fix", "--ignore", "LKL101").exit_code == 0
    invoke("check", "--write-baseline", "b.json")
    assert invoke("check", "--fix", "--baseline", "b.json").exit_code == 0
    assert script.read_text() == LEAKY
    silenced = SETUP + FIT.replace("\n", "  # noqa: LKL101\n") + EVALUATE
    write("train.py", silenced + FIT + EVALUATE)
    invoke("check", "--fix")
    assert script.read_text().startswith(silenced) and MOVED in script.read_text()


def test_a_pipeline_does_not_take_in_a_suppressed_step(project):
    text = (
        SETUP
        + "X = PCA().fit_transform(X)  # noqa\n"
        + FIT
        + "cross_val_score(SVC(), X_scaled, y)\n"
    )
    write("train.py", text)
    invoke("check", "--fix")
    assert "X = PCA().fit_transform(X)  # noqa\n" in Path("train.py").read_text()


@posix_only
def test_the_mode_and_a_symlink_are_kept(script):
    script.chmod(0o751)
    os.symlink("train.py", "link.py")
    invoke("check", "--fix", "link.py")
    assert os.path.islink("link.py")
    assert (script.read_text(), script.stat().st_mode & 0o777) == (MENDED, 0o751)


def assert_not_fixed(reason, content=LEAKY):
    result = invoke("check", "--fix")
    assert result.exit_code == 2
    assert f"train.py: not fixed: {reason}" in result.stderr
    assert OUT_OF_DATE not in result.stderr
    assert "1 finding (1 small) in 1 file." in result.stdout
    assert (os.listdir(), Path("train.py").read_text()) == (["train.py"], content)


def test_a_read_only_file(script):
    script.chmod(0o444)
    assert_not_fixed("the file is read-only")


def test_a_full_disk(script, monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail)
    assert_not_fixed("no space left on device")


def test_a_file_that_is_saved_meanwhile(script, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: script.write_text("# newer\n"))
    assert_not_fixed("the file changed while it was being checked", "# newer\n")


def test_a_bug_in_a_rewrite_costs_no_finding(script, monkeypatch):
    monkeypatch.setattr(planning.Rewrite, "function", staticmethod(lambda *_: {}["key"]))
    assert "1 finding (1 small) in 1 file." in invoke("check").stdout
    assert_not_fixed("internal error (KeyError")


@pytest.mark.parametrize("code", ["X_new", "X +", "X_scaled"])
def test_a_wrong_rewrite_is_never_written(script, monkeypatch, code):
    """An undefined name, bad syntax, and a change that leaves the finding."""

    def rewrite(program, _):
        change = planning.Change()
        change.replaced[program.mentions["X_scaled"][1]] = code
        return change

    monkeypatch.setattr(planning.Rewrite, "function", staticmethod(rewrite))
    monkeypatch.setattr(fixing, "write", None)
    assert invoke("check", "--fix").exit_code == 1


@posix_only
def test_a_kill_while_writing(script):
    killed = (
        "import os, signal; from leaklint.cli import main\n"
        "os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)\nmain()"
    )
    assert run(sys.executable, "-c", killed, "check", "--fix").returncode == -9
    assert script.read_text() == LEAKY


def test_an_unsafe_fix_is_marked_and_waits_for_its_flag(script):
    script.write_text(UNSAFE)
    finding, summary = invoke("check", "--format", "concise").stdout.splitlines()
    assert finding.endswith("[small] [fixable with --unsafe-fixes]")
    assert "; 1 fixable with --fix --unsafe-fixes." in summary
    [found] = json.loads(invoke("check", "--format", "json").stdout)["findings"]
    assert (found["fixable"], found["unsafe_fixable"]) == (False, True)
    held_back = invoke("check", "--fix")
    assert (held_back.exit_code, script.read_text()) == (1, UNSAFE)
    assert "LKL101 is not fixed: it takes --unsafe-fixes, since it repeats" in held_back.stderr
    assert "+# The training rows" in invoke("check", "--diff", "--unsafe-fixes").stdout
    assert invoke("check", "--fix", "--unsafe-fixes").exit_code == 0


@pytest.mark.parametrize(("flag", "line"), [("--diff", 12), ("--fix", 13)])
def test_the_reason_stands_at_the_line_that_the_file_now_has(script, flag, line):
    script.write_text(LEAKY + (FIT + EVALUATE).replace("scaler.", "TSNE()."))
    reason = f"train.py:{line}:12: LKL101 is not fixed: `TSNE` cannot transform other rows"
    assert reason in invoke("check", flag).stderr.splitlines()


@pytest.mark.parametrize("jobs", ["1", "2"])
@pytest.mark.parametrize(("at", "rewritten"), [("fsync", 1), ("replace", 2)])
def test_ctrl_c_leaves_whole_files_and_names_them(project, monkeypatch, jobs, at, rewritten):
    names = ["a.py", "b.py", "c.py"]
    for name in names:
        write(name, LEAKY)
    real, calls = getattr(os, at), []

    def interrupted(*arguments):
        calls.append(real(*arguments))
        if len(calls) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(os, at, interrupted)
    result = invoke("check", "--fix", "--jobs", jobs)
    assert (result.exit_code, sorted(os.listdir())) == (130, names)
    changed = [name for name in names if Path(name).read_text() == MENDED]
    first, *listed, _ = result.stderr.splitlines()
    assert first.startswith(f"Interrupted. {rewritten} file")
    assert listed == [f"Fixed 1 finding in {name}." for name in changed]
