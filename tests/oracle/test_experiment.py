"""The experiment must be right before it can judge the linter."""

from random import Random
from string import Template

import pytest

from tests.oracle import steps
from tests.oracle.cache import cached_experiment
from tests.oracle.draft import Draft
from tests.oracle.experiment import Verdict, run_experiment
from tests.oracle.generator import generate
from tests.oracle.harness import run_with_real_models
from tests.oracle.rewrites import move_into_main, rename_variables
from tests.oracle.rows import MEASURES

CLEAN, LEAK, MISMATCH = Verdict(False, False), Verdict(True, False), Verdict(False, True)
LOAD = """\
import pandas as pd
from imblearn.over_sampling import SMOTE
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
df = pd.read_csv("data.csv")
X, y = df[["height", "speed"]], df["target"]
model, scaler = LogisticRegression(), StandardScaler()
"""
SPLIT = "a, b, ya, yb = train_test_split(X, y, random_state=0)\n"
SCORE = "model.fit(a, ya).score(b, yb)\n"
SCALE_ALL = "X = scaler.fit_transform(X)\n"


@pytest.mark.parametrize(
    ("code", "verdict"),
    [
        (SPLIT + "a, b = scaler.fit_transform(a), scaler.transform(b)\n" + SCORE, CLEAN),
        (SCALE_ALL + SPLIT + SCORE, LEAK),
        (SPLIT + "a, b = scaler.fit_transform(a), scaler.fit_transform(b)\n" + SCORE, MISMATCH),
        (SCALE_ALL + SPLIT + "a, b = a.clip(0), b - b.max()\n" + SCORE, Verdict(True, True)),
        (SPLIT + SCORE + "model.score(a, ya)", CLEAN),
        ("print(scaler.fit_transform(X))\n" + SPLIT + SCORE, CLEAN),
        ("X, y = SMOTE(random_state=0).fit_resample(X, y)\n" + SPLIT + SCORE, LEAK),
        (SPLIT + "a, ya = SMOTE(random_state=0).fit_resample(a, ya)\n" + SCORE, CLEAN),
        (SCALE_ALL + "cross_val_score(model, X, y, cv=3)", LEAK),
        ("cross_val_score(make_pipeline(scaler, model), X, y, cv=3)", CLEAN),
    ],
)
def test_known_workflows(code, verdict):
    assert run_experiment(LOAD + code) == verdict


def test_a_program_that_uses_no_model_has_no_verdict():
    with pytest.raises(ValueError, match="never uses a trained model"):
        run_experiment(LOAD + "model.fit(X, y)")


def test_a_split_that_is_not_seeded_has_no_verdict():
    with pytest.raises(ValueError, match="moved the split"):
        run_experiment(LOAD + SPLIT.replace(", random_state=0", "") + SCORE)


def test_a_cached_verdict_is_read_back(tmp_path):
    program = LOAD + SCALE_ALL + SPLIT + SCORE
    assert cached_experiment(program, tmp_path) == LEAK
    (entry,) = tmp_path.iterdir()
    entry.write_text("[false, true]")
    assert cached_experiment(program, tmp_path) == MISMATCH


STEPS_WITH_FEATURES = [
    pytest.param(step, features, id=step.name)
    for group, features in [
        (steps.AGE_FILLS, ["age"]),
        (steps.ROOM_FILLS, ["rooms"]),
        (steps.HEIGHT_SCALINGS, ["height"]),
        (steps.WEIGHT_SHAPINGS, ["weight"]),
        (steps.CITY_ENCODINGS, ["city"]),
        (steps.MATRIX_FILLS, ["age", *MEASURES]),
        (steps.MATRIX_SCALINGS + steps.PROJECTIONS + steps.SELECTIONS, list(MEASURES)),
        (steps.VECTORISERS, "review"),
        (steps.MIXED_ENCODINGS, list(steps.MIXED_FEATURES)),
        (steps.ONE_HOTS, ["city"]),
    ]
    for step in group
]


@pytest.mark.parametrize(("step", "features"), STEPS_WITH_FEATURES)
def test_the_changed_rows_move_every_step_that_learns(step, features):
    def prepared(rows):
        whole_table = step.writes or step.name == "dict fill"
        data = {"d": "t" if whole_table else f"t[{features!r}]", "y": 't["target"]'}
        state = {name: Template(code).substitute(data) for name, code in step.state}
        result = Template(step.apply).substitute({**state, **data})
        if step.name == "dict fill":
            result += f"[{features!r}]"
        elif step.writes:
            result = f"np.reshape(np.asarray({result}), (-1, 1))"
        return f"(lambda t: {result})({rows})"

    def program(train, test):
        draft = Draft(Random(0))
        draft.write(
            'df = pd.read_csv("data.csv")',
            f'model = SVC().fit({train}, df["target"][:150])',
            f"model.predict({test})",
        )
        return draft.text()

    together = program(prepared("df") + "[:150]", prepared("df") + "[150:]")
    apart = program(prepared("df[:150]"), prepared("df[150:]"))
    assert run_experiment(together) == (LEAK if step.learns else CLEAN)
    assert run_experiment(apart) == (MISMATCH if step.learns else CLEAN)


@pytest.mark.parametrize("seed", range(12))
def test_workflows_run_with_real_models_and_rewrites_keep_the_truth(seed):
    program = generate(seed).text
    run_with_real_models(program)
    renamed, _ = rename_variables(program)
    moved, _ = move_into_main(renamed)
    assert renamed != program
    assert run_experiment(moved) == run_experiment(program)


def test_a_seed_always_gives_the_same_workflow_and_seeds_differ():
    assert generate(7) == generate(7)
    assert len({generate(seed).text for seed in range(100)}) == 100
