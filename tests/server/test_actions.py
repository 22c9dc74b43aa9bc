import pytest

from tests.scratch import EVALUATE, FIT, LARGE, LEAKY, SETUP
from tests.server.editor import Editor

NOQA = "add `# noqa: LKL101`"


TWO = "".join(
    f"def {name}():\n" + "".join(f"    {line}\n" for line in LEAKY.splitlines()) for name in "ab"
)
NEEDS_UNSAFE = """\
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split
df = pd.read_csv("rows.csv")
df["b"] = df.a / df.a.max()
df["c"] = df["b"] * df["d"]
df.to_csv("prepared.csv")
X_train, X_test, y_train, y_test = train_test_split(df[["c"]], df["y"], random_state=0)
Ridge().fit(X_train, y_train).score(X_test, y_test)
"""


def test_all_fixes_at_once_on_request(editor):
    uri = editor.open("a.py", TWO)
    (action,) = editor.actions(uri, "", only=["source.fixAll"]).values()
    editor.apply(action)
    assert editor.shown(uri) == []


def test_a_quick_fix_mends_its_own_finding_alone(editor):
    uri = editor.open("a.py", TWO)
    action = editor.actions(uri, "fit_transform")["fix LKL101"]
    assert action["isPreferred"]
    editor.apply(action)
    assert len(editor.shown(uri)) == 1


def test_an_unsafe_fix_is_labelled_and_left_out_of_all_fixes(editor):
    uri = editor.open("a.py", NEEDS_UNSAFE)
    assert editor.actions(uri, "", only=["source.fixAll"]) == {}
    action = editor.actions(uri, "df.a.max")["fix LKL101 (unsafe: it may depend on the data)"]
    assert not action["isPreferred"]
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
