from pathlib import Path

import pytest

from leaklint.checks.running import CHECKS, STEP_RULES
from leaklint.registry import RULES
from leaklint.selection import DEFAULT_CODES
from tests.checks.marked import expected, reported

CASES = sorted((Path(__file__).parents[2] / "fixtures" / "cases").rglob("*.py"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.parent.name}/{case.stem}")
def test_case_is_reported_exactly_as_marked(case):
    text = case.read_text(encoding="utf-8")
    codes = RULES if case.parent.name == "opt_in" else DEFAULT_CODES
    assert reported(text, codes) == expected(text)


def test_every_rule_has_a_check():
    assert sorted([*CHECKS, *(rule.code for rule in STEP_RULES)]) == sorted(RULES)


@pytest.mark.parametrize("code", RULES)
def test_every_rule_is_marked_in_several_spellings(code):
    marks = [mark for case in CASES for _, mark in expected(case.read_text(encoding="utf-8"))]
    assert marks.count(code) >= 2
