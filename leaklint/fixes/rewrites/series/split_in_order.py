"""LKL502: `train_test_split` holds out the last rows."""

import ast
import re

from leaklint.checks.detection import Detection
from leaklint.fixes.change import Aspect, Change, Inapplicable, require
from leaklint.fixes.code.program import Program, remembered
from leaklint.fixes.code.syntax import called, is_unpacking, keyword, shape
from leaklint.fixes.edits.layout import with_keyword, without_keywords
from leaklint.fixes.steps.splits import is_split_call

_OF_CLASSES = re.compile(
    r"Classifier|Logistic|SVC|NB$|accuracy|auc|_report|proba|categorical|_loss$"
)
_ABOUT_CHANCE = ("random_state", "shuffle", "stratify")


def split_in_order(program: Program, detection: Detection) -> Change:
    call = detection.at.site.node
    if not isinstance(call, ast.Call) or not is_split_call(program, call):
        raise Inapplicable("the rows are not divided by `train_test_split`")
    require(not is_unpacking(call), "the split's arguments are not written out")
    require(
        len(_names_by_seed(program, called(call)).get(_seed(call), ())) <= 1,
        "another split has the same seed, and may have to pick the same rows",
    )
    change = Change()
    code = without_keywords(program, call, *_ABOUT_CHANCE)
    change.replaced[call] = with_keyword(code, "shuffle=False")
    change.alters(Aspect.ROWS, call)
    needs_classes = keyword(call, "stratify") or _classifies(program)
    change.is_unsafe_unless(not needs_classes, "the first or the last rows may lack a class")
    return change


def _seed(call: ast.Call) -> str:
    return shape(keyword(call, "random_state"))


@remembered
def _names_by_seed(program: Program, splitter: str) -> dict[str, set[str]]:
    """What the splits of each seed assign to. One that takes another's names replaces it."""
    found: dict[str, set[str]] = {}
    for call in filter(_seed, program.calls_by_name[splitter]):
        targets = getattr(program.parents[call], "targets", [call])
        found.setdefault(_seed(call), set()).add(shape(targets[0]))
    return found


@remembered
def _classifies(program: Program) -> bool:
    return any(map(_OF_CLASSES.search, program.calls_by_name)) or "accuracy" in program.strings
