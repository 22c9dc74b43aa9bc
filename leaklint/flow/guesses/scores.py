"""Whether a call that is out of sight scores or trains, going by its name."""

import ast
from collections.abc import Iterator

from leaklint.domain.experiments import Proof
from leaklint.flow.guesses.names import words_of

_LOSSES = frozenset({"loss", "criterion", "entropy", "crossentropy"})
_METRICS = frozenset(
    """accuracy acc auc score scores metric metrics evaluate mse rmse rmsle mae mape smape r2 f1
    precision recall error gini""".split()  # noqa: SIM905
)


def proof_by_name(qualified: str) -> Proof:
    name = qualified.rpartition(".")[2]
    words = {name.lower(), *words_of(name)}
    if words & _LOSSES:
        return Proof.MONITOR
    return Proof.METRIC if words & _METRICS else Proof.UNSEEN


_SCORING = frozenset(
    """score evaluate cross_validate cross_val_predict classification_report confusion_matrix
    log_loss""".split()  # noqa: SIM905
)
_LEARNING = frozenset(
    """fit split resample sample fillna scale normalize standardize impute encode select mean median
    std dummies""".split()  # noqa: SIM905
)


def _named_calls(tree: ast.AST) -> Iterator[tuple[ast.Call, str]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Call):
            yield node, getattr(node.func, "attr", None) or getattr(node.func, "id", "")


def scoring_calls(tree: ast.AST) -> Iterator[ast.Call]:
    """For code that was never run: `accuracy_score(y, predicted)`, `model.evaluate(rows)`."""
    for node, name in _named_calls(tree):
        is_metric = name.endswith(("_score", "_squared_error", "_absolute_error"))
        if (node.args or node.keywords) and (is_metric or name in _SCORING):
            yield node


def calls_that_may_learn(tree: ast.AST) -> Iterator[ast.Call]:
    return (node for node, name in _named_calls(tree) if _LEARNING.intersection(words_of(name)))
