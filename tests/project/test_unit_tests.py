from textwrap import indent

import pytest

from leaklint.project.unit_tests import is_plainly_a_test, is_unit_test
from leaklint.sources import parse_source
from tests.scratch import LEAKY, found, invoke, write

BODY = indent(LEAKY, "    ")
METHOD = indent(BODY, "    ")
FUNCTION = "def test_score():\n" + BODY


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("test_model.py", FUNCTION),
        ("model_test.py", FUNCTION),
        ("tests/models.py", FUNCTION),
        ("conftest.py", LEAKY),
        ("tests/helpers.py", "SEED = 0\ndef make_model():\n" + BODY),
        ("test_model.py", LEAKY + "def test_score(tolerance): pass\n"),
        ("test_model.py", FUNCTION + "    assert model\ntest_score()\n"),
        ("test_model.py", "@pytest.mark.slow\n" + FUNCTION + "test_score()\n"),
        ("test_model.py", "if HAS_SKLEARN:\n" + indent(FUNCTION, "    ")),
        ("test_model.py", "class TestModel:\n    def test_score(self):\n" + METHOD),
        ("tests.py", "class Model(unittest.TestCase):\n    def setUp(self):\n" + METHOD),
        ("test_model.py", "class Forest(CommonTests):\n    def make(self):\n" + METHOD),
    ],
)
def test_unit_tests_are_analysed_only_on_request(project, path, text):
    write(path, text)
    assert found() == found(path) == []
    write("leaklint.toml", "check-tests = true")
    assert found() == [(path, "LKL101")]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("test.py", LEAKY),
        ("tests/experiment.py", LEAKY),
        ("tests/experiment.py", "def main():\n" + BODY + "main()\n"),
        ("tests/experiment.py", "def show(): ...\n" + LEAKY),
        ("train.py", FUNCTION),
        ("test_model.py", "def test(path):\n    assert path\n" + BODY + "test('a.csv')\n"),
        ("test_model.py", FUNCTION + "if __name__ == '__main__':\n    test_score()\n"),
        ("test_model.py", "class Net(LightningModule):\n    def test_step(self): ...\n" + LEAKY),
        ("test.py", "class Tester:\n  def __init__(self): ...\n  def test(self): ...\n" + LEAKY),
    ],
)
def test_a_script_is_analysed_whatever_its_name(project, path, text):
    write(path, text)
    assert found() == [(path, "LKL101")]


def test_the_setting_must_be_a_boolean(project):
    write("leaklint.toml", 'check-tests = "yes"')
    result = invoke("check")
    assert result.exit_code == 2
    assert "`check-tests` must be `true` or `false`" in result.stderr


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\ndef test_fit():\n    pass\ndef test_fit_twice():\n    pass\n", True),
        ("\nclass Fit(unittest.TestCase):\n    pass\n", True),
        ("\ndef test(model):\n    pass\ntest(model)\n", False),
        ("\ndef evaluate(model):\n    pass\n", False),
    ],
)
def test_the_plainest_tests_are_known_without_a_parse(text, expected):
    assert is_plainly_a_test("test_model.py", text.encode) is expected
    assert is_unit_test(parse_source(text, "test_model.py")) is expected
    assert not is_plainly_a_test("model.py", text.encode)
