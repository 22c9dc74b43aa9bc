import pytest

from leaklint.sources import UnreadableFileError, refusals
from tests.sources.looking import cells, code, script, spelling, warnings


@pytest.fixture(autouse=True)
def low_limit(monkeypatch):
    monkeypatch.setattr(refusals, "MAX_CODE_TOKENS", 5_000)


@pytest.mark.parametrize("item", ["1, ", "('é]', 2.5),\n"])
def test_the_rest_of_the_file_is_read_in_its_place(item):
    text = f"a = 1\nb = Table([{item * 4000}]); fit(b)"
    for source in (script(text), cells("", text)):
        assert code(source) == "a = 1\nb = Table(*__unread__())\nfit(b)"
        assert spelling(source, "fit") == "fit(b)"
        ((_, line, message),) = warnings(source)
        assert (line, "too much data" in message) == (2, True)


def test_long_strings_and_comments_are_no_burden():
    source = script(f"a = ['{'1, ' * 9000}']  # {'1, ' * 9000}")
    assert (len(code(source)), source.problems) == (27_008, [])


def test_the_limit_on_tokens_counts_all_cells():
    with pytest.raises(UnreadableFileError, match="the limit is 5,000 names, numbers and signs"):
        cells(*["a; " * 1000] * 3)
