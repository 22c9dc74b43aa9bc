"""LKL306, LKL502: the folds of a cross-validation follow the groups, or the time."""

import ast

from leaklint.checks.detection import Detection
from leaklint.fixes.change import Change, Doubt, Inapplicable, require
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import argument, called, is_unpacking, keyword
from leaklint.fixes.code.variables import readers, value_of
from leaklint.fixes.edits.layout import with_keyword
from leaklint.fixes.edits.naming import imported

# `cross_val_predict` needs every row in one fold, and a loop may fill an array that way too.
_IN_TIME = ("cross_val_score", "cross_validate")
_BY_GROUP = (*_IN_TIME, "cross_val_predict")


def other_folds(program: Program, detection: Detection) -> Change:
    call, is_by_group = detection.at.site.node, detection.code == "LKL306"
    if not isinstance(call, ast.Call) or called(call) not in (_IN_TIME, _BY_GROUP)[is_by_group]:
        raise Inapplicable("the folds are not those of `cross_val_score` or `cross_validate`")
    require(len(call.args) <= 3 and not is_unpacking(call), "the arguments are not written out")
    change, user, given = Change(), program.statement(call), keyword(call, "cv")
    folds = given and value_of(program, given)
    maker = "GroupKFold" if is_by_group else "TimeSeriesSplit"
    match folds:
        case None | ast.Constant(value=int()):
            count, old = given, given
        case ast.Call() if called(folds) in ("KFold", "StratifiedKFold"):
            count, old = argument(folds, 0, "n_splits"), folds
            maker = f"Stratified{maker}" if is_by_group and called(folds) != "KFold" else maker
            if isinstance(given, ast.Name):
                user = program.statement(folds)
                require(readers(program, given.id, user) == [given], "other code uses these folds")
        case _:
            raise Doubt("the folds are not plain ones")
    maker = imported(program, change, f"sklearn.model_selection.{maker}", user)
    code = f"{maker}({program.quote(count) if count else ''})"
    if old:
        change.replaced[old] = code
    else:
        change.replaced[call] = with_keyword(program.quote(call), f"cv={code}")
    risk = (
        "there may be fewer groups than folds" if is_by_group else "the first fold may be too small"
    )
    change.risks.append(risk)
    return change
