"""A quick slice of `python -m tests.oracle`."""

import pytest

from tests.oracle.experiment import Verdict, run_experiment
from tests.oracle.generator import generate
from tests.oracle.rewrites import unstable_under
from tests.oracle.static import compare, findings


@pytest.mark.parametrize("seed", range(100))
def test_the_linter_agrees_with_experiment(seed):
    program = generate(seed).text
    false_alarms, misses = compare(findings(program), run_experiment(program))
    assert (false_alarms, misses) == ([], []), program


@pytest.mark.parametrize("seed", range(100))
def test_rewrites_change_no_finding(seed):
    program = generate(seed).text
    assert unstable_under(program, findings(program)) == {}, program


def test_a_finding_of_another_family_is_both_a_false_alarm_and_a_miss():
    found = [(3, "LKL201"), (9, "LKL301")]
    assert compare(found, Verdict(leak=True, mismatch=False)) == (["mismatch", "LKL301"], ["leak"])
