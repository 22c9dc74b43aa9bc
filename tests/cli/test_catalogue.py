import sys

import pytest

from leaklint.catalogue import entry
from leaklint.registry import RULES
from tests.scratch import invoke, run


def test_rules_lists_each_rule_and_whether_it_is_on():
    rows = [line.split()[:3] for line in invoke("rules").stdout.splitlines()]
    assert rows == [[r.code, r.name, "on" if r.default else "opt-in"] for r in RULES.values()]


@pytest.mark.parametrize("code", RULES)
def test_explain_shows_the_page_and_both_programs(code):
    shown, page = invoke("explain", code.lower()).stdout, entry(code)
    assert all(part.strip() in shown for part in (page.readme, page.leaky, page.fixed))
    assert invoke("explain", RULES[code].name).stdout == shown


@pytest.mark.parametrize("command", ["explain", "demo"])
def test_an_unknown_rule(command):
    result = invoke(command, "LKL1O1")
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr == "error: unknown rule `LKL1O1`; did you mean `LKL101`?\n"


def test_demo_runs_a_pair():
    result = invoke("demo", "separate-fit")
    assert (result.exit_code, "LKL201" in result.stdout) == (0, True)


def test_demo_without_the_extra_says_how_to_get_it():
    program = (
        "import sys; sys.modules.update(numpy=None, sklearn=None);"
        "from leaklint.cli import main; main()"
    )
    done = run(sys.executable, "-c", program, "demo", "LKL101")
    assert (done.returncode, "[reference]" in done.stderr) == (2, True)
