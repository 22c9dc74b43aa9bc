"""The command in a process of its own, with real terminals, pipes and signals."""

import contextlib
import json
import os
import signal
import subprocess
import sys

import pytest

from tests.scratch import COMMAND, LEAKY, posix_only, run, write

pytestmark = pytest.mark.usefixtures("project")


def on_a_terminal(*command, **env):
    import pty

    ours, theirs = pty.openpty()
    env = {**os.environ, "TERM": "xterm", **env}
    shown = b""
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=env):
        os.close(theirs)
        with contextlib.suppress(OSError):  # how Linux ends a terminal's output
            while chunk := os.read(ours, 65536):
                shown += chunk
    os.close(ours)
    return shown.decode()


@posix_only
def test_colour_only_on_a_terminal_and_without_no_color():
    write("a.py", LEAKY)
    assert "\x1b[31m" in on_a_terminal(*COMMAND, "a.py")
    assert "\x1b" not in on_a_terminal(*COMMAND, "a.py", NO_COLOR="1")
    assert "\x1b" not in on_a_terminal(*COMMAND, "a.py", "--format", "github")
    assert "\x1b" not in run(*COMMAND, "a.py").stdout
    assert "\x1b[31m" in run(*COMMAND, "a.py", env={"FORCE_COLOR": "1"}).stdout


@posix_only
def test_the_progress_bar_is_for_long_runs_on_a_terminal():
    for name in "abc":
        write(f"{name}.py", "")

    def patient(seconds):
        program = f"from leaklint.cli import main, progress; progress._PATIENCE_SECONDS = {seconds}"
        return sys.executable, "-c", f"{program}; main()", "."

    assert "1/3" in on_a_terminal(*patient(0))
    assert on_a_terminal(*patient(600)).startswith("No findings in 3 files.")
    assert run(*patient(0)).stderr == ""


@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "cp437"])
def test_a_console_that_is_short_of_characters(encoding):
    write("数据.py", LEAKY.replace("X_scaled", "数"))
    options = {"env": {"PYTHONIOENCODING": encoding}, "encoding": encoding}
    done = run(*COMMAND, "数据.py", "无.py", **options)
    assert done.stderr == "error: \\u65e0.py: no such file or directory\n"
    headline, code, marks = done.stdout.splitlines()[:3]
    assert headline.startswith("\\u6570\\u636e.py:8:5: LKL101")
    assert code.index("scaler") == marks.index("^")
    document = json.loads(run(*COMMAND, "数据.py", "--format", "json", **options).stdout)
    assert document["findings"][0]["path"] == "数据.py"


@pytest.mark.parametrize(
    ("arguments", "status"), [("a.py", 1), ("a.py --format json", 1), ("explain LKL101", 0)]
)
def test_a_closed_pipe_ends_quietly_and_keeps_the_status(arguments, status):
    write("a.py", LEAKY)
    reader, writer = os.pipe()
    os.close(reader)
    streams = {"capture_output": False, "stdout": writer, "stderr": subprocess.PIPE}
    done = run(*COMMAND, *arguments.split(), **streams)
    os.close(writer)
    assert (done.returncode, done.stderr) == (status, "")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_report_that_cannot_be_written_is_an_error():
    with open("/dev/full", "w") as full:
        done = run(*COMMAND, ".", capture_output=False, stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (
        2,
        "error: cannot write the output: no space left on device\n",
    )


@posix_only
@pytest.mark.parametrize("jobs", ["1", "2"])
def test_ctrl_c_ends_quietly_and_leaves_no_worker(jobs):
    write("a.py", LEAKY)
    os.mkfifo("slow.py")
    process = subprocess.Popen(
        [*COMMAND, "a.py", "slow.py", "--jobs", jobs],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
        # A test run in the background would hand down "ignore".
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with open("slow.py", "w") as slow:  # opens once the command is reading
        os.killpg(process.pid, signal.SIGINT)
        if jobs == "1":
            slow.close()  # Python sees a signal that came just before a read only after the read
        # The output ends only when every process that shares it has gone.
        assert process.communicate(timeout=60) == (b"", None)
    assert process.returncode == 130
