from pathlib import Path

import pytest

from leaklint.checks import rules
from leaklint.registry import RULES
from leaklint.selection import DEFAULT_CODES
from tests.checks.marked import expected, reported

CASES = sorted((Path(__file__).parents[2] / "fixtures" / "cases").rglob("*.py"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.parent.name}/{case.stem}")
def test_case_is_reported_exactly_as_marked(case):
    text = case.read_text(encoding="utf-8")
    codes = RULES if "opt_in" in case.parts[-3:] else DEFAULT_CODES
    assert reported(text, codes) == expected(text)


def test_each_rule_file_is_named_for_its_rule():
    files = {path.stem for path in Path(rules.__path__[0]).rglob("*.py")} - {"__init__"}
    assert files == {f"{r.code.lower()}_{r.name.replace('-', '_')}" for r in RULES.values()}


@pytest.mark.parametrize("code", RULES)
def test_every_rule_is_marked_in_several_spellings(code):
    marks = [mark for case in CASES for _, mark in expected(case.read_text(encoding="utf-8"))]
    assert marks.count(code) >= 2
