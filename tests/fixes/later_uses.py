"""Ending a generated workflow with code that uses its values, as a real one does.

The workflow is run, and uses are drawn for whatever variables it has left. Those that work are
kept, so the longer program runs, and a fix that makes it fail has harmed it.
"""

import warnings
from random import Random

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator

from tests.oracle.harness import run_with_real_models

# `a` and `b` are tables, and `fitted` is an estimator. The rest is read from the first table.
_USES = {
    "reports": (
        "from sklearn.metrics import classification_report\nclassification_report({a}, {b})",
        "from sklearn.metrics import confusion_matrix\n"
        "confusion_matrix({b}, {fitted}.predict({a}))",
        'pd.DataFrame({{"truth": {b}, "guess": {fitted}.predict({a})}})',
        "assert np.isfinite(np.asarray({a}, dtype=float)).all()",
    ),
    "joins": (
        "assert len(pd.concat([{a}, {b}], axis=1)) == len({a})",
        "assert len({a}.loc[{b}.index]) == len({b})",
        "assert {a}.assign(joined={b})['joined'].notna().all()",
        "np.asarray({b})[{a}.index]",
        "np.column_stack([{a}, {b}])",
        "np.vstack([{a}, {b}])",
        "{a}[{b} == 1]",
    ),
    "lengths": (
        "assert len({a}) == len({b})",
        "assert {a}.shape[0] == {rows}",
        "assert {a}.shape[1] == {columns}",
        "assert {a}.shape[1] == {b}.shape[1]",
        "np.asarray({a}).reshape({rows}, -1)",
        "np.asarray({a})[{rows} - 1]",
        "np.ones({rows}) @ {a}",
        "{a} @ np.ones({columns})",
    ),
    "attributes": (
        "{a}.columns",
        "{a}[{column!r}].head()",
        "{a}[:, 0]",
        "{a}.iloc[0]",
        "{a}.toarray()",
        "{a}.dtype",
        "{fitted}.{learned}",
        "assert {fitted}.n_features_in_ == {a}.shape[1]",
        "{fitted}.transform({a})",
        "{fitted}.inverse_transform({a})",
        "pd.DataFrame({a}, columns={fitted}.get_feature_names_out())",
        "{fitted}.best_estimator_.get_params()[next(iter({fitted}.best_params_))]",
    ),
    "iterators": (
        "list(zip({a}, {b}, strict=True))",
        "[row[0] + 1 for row in {a}]",
        "for position, row in {a}.iterrows():\n    {b}[position]",
        "remaining = iter({a})\nfor _ in {b}:\n    next(remaining)",
    ),
}
_TABLES = (pd.DataFrame, pd.Series, np.ndarray, sparse.spmatrix)


def with_later_uses(program, seed):
    random, found = Random(seed), run_with_real_models(program)
    tables = [name for name, value in found.items() if isinstance(value, _TABLES) and value.ndim]
    objects = [name for name, value in found.items() if isinstance(value, BaseEstimator)]
    for kind in random.sample(sorted(_USES), random.randint(1, 3)):
        for _ in range(25):
            a, b = random.sample(tables, 2)
            fitted = random.choice(objects) if objects else "None"
            learned = [name for name in dir(found.get(fitted)) if name[-1] == "_" != name[0]]
            use = random.choice(_USES[kind]).format(
                a=a,
                b=b,
                fitted=fitted,
                learned=random.choice(learned or ["missing"]),
                rows=found[a].shape[0],
                columns=found[a].shape[-1],
                column=random.choice(list(getattr(found[a], "columns", [])) or [0]),
            )
            if _works(use, found):
                program += f"{use}\n"
                break
    return program


def _works(use, variables):
    try:
        with warnings.catch_warnings(action="ignore"):
            exec(use, dict(variables))
    except Exception:
        return False
    return True


def harm(fixed_program):
    try:
        run_with_real_models(fixed_program)
    except Exception as error:
        return repr(error)[:150]
    return ""
