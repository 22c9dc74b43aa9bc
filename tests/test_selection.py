import pytest

from leaklint.errors import ConfigurationError
from leaklint.registry import RULES
from leaklint.selection import DEFAULT_CODES, Selection, parse_selectors


def chosen(select=None, extend="", ignore=""):
    prefixes = [
        None if text is None else parse_selectors(text, "x") for text in (select, extend, ignore)
    ]
    return Selection(*prefixes).applied_to(DEFAULT_CODES)


def test_codes_prefixes_names_and_all():
    assert chosen("ALL") == chosen("all") == chosen("LKL") == set(RULES)
    assert chosen("lkl101, separate-fit,") == {"LKL101", "LKL201"}
    assert chosen("LKL3") == {f"LKL30{digit}" for digit in range(1, 9)}


def test_extend_and_ignore_change_the_defaults():
    assert chosen(extend="LKL106", ignore="LKL101") == DEFAULT_CODES - {"LKL101"} | {"LKL106"}


def test_the_most_specific_entry_decides_and_ignore_wins_a_tie():
    assert chosen("LKL401", ignore="LKL4") == {"LKL401"}
    assert chosen("LKL2", ignore="LKL201") == {"LKL202", "LKL203", "LKL204", "LKL205"}
    assert chosen("LKL101", ignore="fit-before-split") == set()


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("LKL1O1", "LKL101"),
        ("LK201", "LKL201"),
        ("KLL303", "LKL303"),
        ("104", "LKL104"),
        ("fit_before_split", "fit-before-split"),
        ("seperate-fit", "separate-fit"),
    ],
)
def test_a_mistyped_rule_gets_the_right_spelling(typed, meant):
    with pytest.raises(ConfigurationError, match=f"`{typed}`; did you mean `{meant}`"):
        chosen(typed)


@pytest.mark.parametrize("typed", ["L", "LKL9", "E501", "LKL1011"])
def test_a_selector_that_matches_nothing_is_refused(typed):
    with pytest.raises(ConfigurationError, match="unknown rule"):
        chosen(typed)
