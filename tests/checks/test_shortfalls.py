"""A warning that the analysis was cut short needs a score that it bears on."""

import pytest

from tests.project.samples import LOAD
from tests.scratch import report, write

MODES = "".join(f"    if mode == 'm{n}': X = scaler.fit_transform(X)\n" for n in range(200))


@pytest.mark.parametrize(
    ("result", "warnings"),
    [("mean_squared_error(y, model.predict(X))", 1), ("(y - model.predict(X)).mean()", 0)],
)
def test_residuals_that_another_module_sums_up_are_no_score(project, result, warnings):
    write("tools.py", f"def explain(model, X, y, mode):\n{MODES}    return {result}\n")
    write("a.py", f"from tools import explain\n{LOAD}explain(Ridge().fit(X, y), X, y, input())\n")
    assert len(report("a.py")["problems"]) == warnings
