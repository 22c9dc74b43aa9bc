import re
from pathlib import Path

import pytest

from leaklint.catalogue import entry
from leaklint.registry import RULES

ROOT = Path(__file__).parents[2]


def test_there_is_a_folder_for_each_rule_and_no_other():
    assert sorted(folder.name for folder in (ROOT / "rules").glob("LKL*")) == sorted(RULES)


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_page(rule):
    page = entry(rule.code)
    assert re.findall(r"^#+ (.*)", page.readme, re.MULTILINE) == [
        f"{rule.code} {rule.name}",
        "Why it misleads",
        "How to mend it",
        "What stays silent",
    ]
    assert 0 < len(page.description) < 1024
    assert not set(page.description) & set("`#\n")
    assert ("This rule is opt-in." in page.description) != rule.default


@pytest.mark.parametrize("code", RULES)
def test_no_seed_is_picked(code):
    page = entry(code)
    assert set(re.findall(r"(?:seed|random_state)=(\w+)", page.leaky + page.fixed)) == {"0"}


@pytest.mark.parametrize("code", ["LKL999", "", "__init__.py", "LKL101/.."])
def test_an_unknown_code_is_a_key_error(code):
    with pytest.raises(KeyError):
        entry(code)


def test_the_overview_lists_the_registry():
    lines = (ROOT / "docs" / "rules.md").read_text(encoding="utf-8").splitlines()
    assert [line for line in lines if line.startswith("| [LKL")] == [
        f"| [{code}](../rules/{code}/README.md) | {name} | {'on' if on else 'opt-in'} | {summary} |"
        for code, name, summary, _, on in RULES.values()
    ]
