import pytest

from tests.scratch import EVALUATE, FIT, LARGE, LEAKY, SETUP
from tests.server.editor import Editor

NOQA = "add `# noqa: LKL101`"


TWO = "".join(
    f"def {name}():\n" + "".join(f"    {line}\n" for line in LEAKY.splitlines()) for name in "ab"
)


def test_all_fixes_at_once_on_request(editor):
    uri = editor.open("a.py", TWO)
    (action,) = editor.actions(uri, "", only=["source.fixAll"]).values()
    editor.apply(action)
    assert editor.shown(uri) == []


@pytest.mark.parametrize(
    ("written", "marked"),
    [
        ("X)  ", "X)  # noqa: LKL101"),
        ("X)  # all 📈", "X)  # all 📈  # noqa: LKL101"),
        ("X)  # noqa: E501,W291 # long", "X)  # noqa: E501,W291, LKL101 # long"),
        ("X); a = '# noqa: E1'", "X); a = '# noqa: E1'  # noqa: LKL101"),
        ("\n    X\n)", "  # noqa: LKL101\n    X\n)"),
        ("\\\n    X)", "\\\n    X)  # noqa: LKL101"),
        ('X, a="""\n""",\n)', 'X, a="""\n""",  # noqa: LKL101\n)'),
    ],
)
def test_the_marker_silences_the_finding_and_changes_no_code(editor, written, marked):
    start = SETUP + FIT.removesuffix("X)\n")
    uri = editor.open("a.py", f"{start}{written}\n{EVALUATE}")
    editor.apply(editor.actions(uri, "fit_transform")[NOQA])
    assert editor.texts[uri] == f"{start}{marked}\n{EVALUATE}"
    assert editor.shown(uri) == []


def test_a_client_that_knows_no_versions_gets_plain_edits(project):
    with Editor({}) as editor:
        uri = editor.open("a.py", LARGE)
        edit = editor.actions(uri, "fit_transform")["add `# noqa: LKL202`"]["edit"]
        assert list(edit["changes"]) == [uri]
