import itertools
import multiprocessing
import os
import sys
from types import SimpleNamespace

import pytest

from leaklint.results import FileResult
from leaklint.runner import scheduling, workers
from leaklint.runner.linter import Input
from tests.scratch import CLEAN, COMMAND, LARGE, LEAKY, invoke, notebook, run, write

INPUTS = [Input(f"{number}.py") for number in range(12)]


@pytest.fixture(autouse=True)
def importable(monkeypatch, request):
    """A spawned worker has to import the functions of this module."""
    monkeypatch.syspath_prepend(request.config.rootpath)


def own_process(given):
    return FileResult(baselined=os.getpid())


def die_on_three(given):
    if given.path == "3.py":
        os._exit(9)
    return FileResult()


def processes(inputs, jobs):
    return {result.baselined for _, result in scheduling.check_all(own_process, inputs, jobs)}


def test_the_report_is_the_same_with_any_jobs(project):
    samples = itertools.cycle([LEAKY, CLEAN, LARGE, "\0", notebook(LEAKY, "f(")])
    for number, text in zip(range(20), samples, strict=False):
        write(f"d{number % 3}/{number}.py", text)
    write("leaklint.toml", 'baseline = "b.json"\nper-file-ignores = {d2 = ["LKL2"]}')
    invoke("check", "d0", "--write-baseline", "b.json")
    spawning = "import threading; threading.active_count = lambda: 2; import leaklint.__main__ as m"
    outputs = {
        (done.returncode, done.stdout, done.stderr)
        for done in (
            run(*COMMAND, "check", "--jobs", "1"),
            run(*COMMAND, "check", "--jobs", "3"),
            run(sys.executable, "-c", f"{spawning}; m.main()", "check", "--jobs", "2"),
        )
    }
    ((status, report, _),) = outputs
    assert (status, "LKL202" in report, "in the baseline" in report) == (2, True, True)


def test_a_worker_that_dies_costs_one_file():
    inputs = [Input(f"{number}.py") for number in range(600)]  # so that others queue behind it
    results = dict(workers.check_in_workers(die_on_three, inputs, 2))
    assert sorted(results) == sorted(inputs)
    (problem,) = (problem for result in results.values() for problem in result.problems)
    assert (problem.path, problem.level, "status 9" in problem.message) == ("3.py", "error", True)
    assert multiprocessing.active_children() == []


def test_files_are_checked_here_if_no_process_starts(monkeypatch):
    def refuse(process):
        raise BlockingIOError

    monkeypatch.setattr(multiprocessing.process.BaseProcess, "start", refuse)
    assert processes(INPUTS, 2) == {os.getpid()}


@pytest.mark.parametrize(("seconds_a_file", "expected"), [(0.001, 1), (1.0, 3)])
def test_workers_start_only_when_they_pay(monkeypatch, seconds_a_file, expected):
    clock = itertools.count(step=seconds_a_file)
    monkeypatch.setattr(scheduling, "time", SimpleNamespace(perf_counter=lambda: next(clock)))
    monkeypatch.setattr(scheduling, "_cores", lambda: 2)
    assert len(processes(INPUTS, None)) == expected


def test_workers_start_at_once_for_much_code(monkeypatch, project):
    monkeypatch.setattr(scheduling, "_cores", lambda: 2)
    monkeypatch.setattr(scheduling, "_WORTH_WORKERS_SECONDS", 0.1)
    for given in INPUTS:
        write(given.path, "x = 1\n" * 4000)
    assert os.getpid() not in processes(INPUTS, None)


def test_each_worker_keeps_to_neighbouring_files_until_they_run_out():
    backlog = workers._Backlog(8)
    taken = [backlog.take(worker) for worker in "abababab"]
    assert (taken[:4], sorted(taken), len(backlog)) == ([0, 4, 1, 5], list(range(8)), 0)


def test_a_number_of_jobs_is_obeyed():
    assert len(processes(INPUTS, 2) - {os.getpid()}) == 2
    assert processes(INPUTS, 1) == processes(INPUTS[:1], 2) == {os.getpid()}
