"""`df.fillna({"a": ..., "b": ...})` becomes a statement for each column, which can move alone."""

import ast

from leaklint.checks.detection import Detection
from leaklint.fixes.change import Change, Inapplicable, applies_if
from leaklint.fixes.code.columns import column_names, columns_picked
from leaklint.fixes.code.other_names import has_other_name
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import (
    argument,
    arguments,
    assigned_name,
    called,
    is_constant,
    keyword,
    name_of,
    receiver,
)
from leaklint.fixes.edits.layout import move

_NO_DICT = "the columns are not filled from one dict"


def fill_each(program: Program, detection: Detection) -> Change:
    statement = program.statement(detection.at.site.node)
    call = getattr(statement, "value", None)
    fills = argument(call, 0, "value") if isinstance(call, ast.Call) else None
    if not isinstance(call, ast.Call) or not isinstance(fills, ast.Dict):
        raise Inapplicable(_NO_DICT)
    table, count = name_of(receiver(call)), len(arguments(call))
    is_in_place = is_constant(keyword(call, "inplace"), True) and count == 2
    is_rebound = assigned_name(statement) == table and count == 1
    is_own = is_rebound or (is_in_place and isinstance(statement, ast.Expr))
    applies_if(called(call) == "fillna" and table and is_own, _NO_DICT)
    applies_if(not (is_rebound and has_other_name(program, table, statement)), _NO_DICT)
    code = []
    for key, value in zip(fills.keys, fills.values, strict=True):
        named = column_names(program, key)
        if not isinstance(key, ast.Constant) or named is None:
            raise Inapplicable(_NO_DICT)
        # A dict passes over a column that is not there, and its values are all worked out first.
        read = [columns_picked(program, one) for one in program.names_in(value) if one.id == table]
        applies_if(read == [named], _NO_DICT)
        column = f"{table}[{program.quote(key)}]"
        code.append(f"{column} = {column}.fillna({program.quote(value)})")
    change = Change()
    change.insert_before(statement, *move(program, change, statement, code))
    return change
