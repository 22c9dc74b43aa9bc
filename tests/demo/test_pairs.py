"""Run both programs of every rule."""

from functools import cache

import pytest

from leaklint import demo, reference
from leaklint.catalogue import entry
from leaklint.demo.evidence import measure
from leaklint.demo.recording import record
from leaklint.registry import RULES

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
recorded = cache(record)


def runs(code):
    return recorded(entry(code).leaky), recorded(entry(code).fixed)


@pytest.mark.parametrize("code", RULES)
def test_the_fault_is_in_the_leaky_program_and_not_in_the_fixed_one(code):
    leaky, fixed = runs(code)
    assert measure(code, leaky).faulty
    assert not measure(code, fixed).faulty
    assert fixed.output.endswith(f": {fixed.names['score']:.3f}")


@pytest.mark.parametrize("code", ["LKL103", "LKL104", "LKL305", "LKL501", "LKL502"])
def test_a_leak_makes_noise_look_predictive(code):
    leaky, fixed = (run.names["score"] for run in runs(code))
    assert leaky > 0.7
    assert fixed < 0.6


def test_one_pipeline_has_every_kind_of_branch():
    branches = runs("LKL401")[1].names["prepare"].transformers
    assert [name for name, _, _ in branches] == ["numeric", "categorical", "ordinal", "text"]


@pytest.mark.parametrize(
    ("code", "phrases"),
    [
        ("LKL102", ["\n+imputer.fit(X_train)", "from 500 of 500 held-out", "is tiny here"]),
        ("LKL104", ["from 0 of 500 held-out", "overstates the score"]),
        ("LKL201", ["in training, and", "when held out"]),
        ("LKL202", ["counts '", "costs"]),
        ("LKL403", ["unknown categories", "stops the program"]),
    ],
)
def test_what_the_demo_shows(code, phrases, capsys):
    lines = []
    demo.run(code, None, lines.append)
    shown = "\n".join(lines)
    printed = [run.output[:20] for run in runs(code)]
    assert [phrase for phrase in phrases + printed if phrase not in shown] == []
    assert capsys.readouterr() == ("", "")


def test_recording_leaves_the_classes_as_they_were():
    classes = [reference.StandardScaler, reference.IQROutlierDetector]
    before = [dict(vars(cls)) for cls in classes]
    with pytest.raises(ZeroDivisionError):
        record("1 / 0")
    assert [dict(vars(cls)) for cls in classes] == before
