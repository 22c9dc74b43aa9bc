"""Whether a call that is out of sight scores or trains, going by its name."""

import ast
from collections.abc import Iterator
from functools import lru_cache

from leaklint.domain.experiments import Proof
from leaklint.flow.guesses.names import words_of

_LOSSES = frozenset({"loss", "criterion", "entropy", "crossentropy"})
_METRICS = frozenset(
    """accuracy acc auc score scores metric metrics evaluate mse rmse rmsle mae mape smape r2 f1
    precision recall error gini""".split()  # noqa: SIM905
)


@lru_cache(maxsize=4096)
def proof_by_name(qualified: str) -> Proof:
    name = qualified.rpartition(".")[2]
    words = {name.lower(), *words_of(name)}
    if words & _LOSSES:
        return Proof.MONITOR
    return Proof.METRIC if words & _METRICS else Proof.UNSEEN


_SCORING = frozenset(
    """score evaluate evaluate_generator cross_validate cross_val_predict classification_report
    confusion_matrix log_loss model_performance leaderboard predict_model compare_models
    cross_validation backtest historical_forecasts rmse mae mape""".split()  # noqa: SIM905
)
_METRIC_ENDINGS = ("_score", "_squared_error", "_absolute_error", "_percentage_error", "_log_error")
_WITHOUT_LABELS = ("silhouette", "calinski", "davies")
_TRAINING = frozenset(
    """fit train train_model fine_tune finetune fit_one_cycle fit_generator train_and_evaluate
    tune_model learn_one""".split()  # noqa: SIM905
)
_TELLING_ENDS = (*_SCORING, *_METRIC_ENDINGS, *_TRAINING)
_LEARNING = frozenset(
    """fit split resample sample fillna scale normalize standardize impute encode select mean median
    std dummies""".split()  # noqa: SIM905
)


def called_name(node: ast.AST) -> str:
    return _last_name(getattr(node, "func", None))


def _last_name(node: ast.AST | None) -> str:
    return str(getattr(node, "attr", None) or getattr(node, "id", ""))


def _named_calls(tree: ast.AST) -> Iterator[tuple[ast.Call, str]]:
    return ((node, called_name(node)) for node in ast.walk(tree) if isinstance(node, ast.Call))


def seems_to_score(node: ast.Call) -> bool:
    """`accuracy_score(y, predicted)` or `model.evaluate(rows)`, but not `z_score(column)`."""
    name, count = called_name(node), len(node.args) + len(node.keywords)
    if name.endswith(_METRIC_ENDINGS):
        return count > 1 and not name.startswith(_WITHOUT_LABELS)
    if _is_on_a_trainer(node):
        return name in ("evaluate", "test", "validate")
    return name in _SCORING and (count > 0 or name in ("compare_models", "leaderboard"))


def seems_to_train(node: ast.Call) -> bool:
    """`trainer.train()` or `learner.fine_tune(3)`, but not a network's `model.train(True)`."""
    name = called_name(node)
    switches = all(isinstance(getattr(arg, "value", None), bool) for arg in node.args)
    if name == "train" and switches and not node.keywords:
        return _is_on_a_trainer(node)
    return name in _TRAINING


def seems_to_split(qualified: str) -> bool:
    return not {"split", "splitter", "fold", "folds", "kfold"}.isdisjoint(words_of(qualified))


def _is_on_a_trainer(node: ast.Call) -> bool:
    receiver = getattr(node.func, "value", None)
    return "trainer" in words_of(_last_name(getattr(receiver, "func", receiver)))


def lines_that_may_score_or_train(text: str) -> Iterator[int]:
    """A quick answer, which spares most of a tree the walk over it."""
    line = 1
    for before in text.split("("):
        if "rainer" in before:
            yield from (line + n for n, part in enumerate(before.split("\n")) if "rainer" in part)
        line += before.count("\n")
        if before.rstrip(" ").endswith(_TELLING_ENDS):
            yield line


def scoring_calls(tree: ast.AST) -> Iterator[ast.Call]:
    return (node for node, _ in _named_calls(tree) if seems_to_score(node))


def calls_that_may_learn(tree: ast.AST) -> Iterator[ast.Call]:
    return (node for node, name in _named_calls(tree) if _LEARNING.intersection(words_of(name)))
