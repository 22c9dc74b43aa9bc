"""SciPy's `zscore` has no fitted form, so a `StandardScaler` takes its place."""

import ast

from leaklint.checks.detection import Detection
from leaklint.fixes.change import Change, Inapplicable, applies_if
from leaklint.fixes.code.columns import is_column_key
from leaklint.fixes.code.imports import imports_of
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import called, name_of, root
from leaklint.fixes.code.table_types import PANDAS, type_of
from leaklint.fixes.edits.naming import imported

_NO_ZSCORE = "the step is no plain `zscore`"


def spell_zscore(program: Program, detection: Detection) -> Change:
    match program.statement(detection.at.site.node):
        case ast.Assign(targets=[target], value=ast.Call(args=[given], keywords=[]) as call):
            table = _scored_table(program, call, given, target)
        case _:
            raise Inapplicable(_NO_ZSCORE)
    applies_if(not program.calls_in(table), _NO_ZSCORE)
    change, code = Change(), program.quote(table)
    if type_of(program, table) in ("series", "vector"):  # which a scaler refuses
        change.replaced[call] = f"({code} - {code}.mean()) / {code}.std(ddof=0)"
        return change
    statement = program.statement(call)
    scaler = imported(program, change, "sklearn.preprocessing.StandardScaler", statement)
    scaled = f"{scaler}().fit_transform({code})"
    if called(call) == "apply" and isinstance(target, ast.Name):
        frame = imported(program, change, "pandas.DataFrame", statement)
        scaled = f"{frame}({scaled}, columns={code}.columns, index={code}.index)"
    change.replaced[call] = scaled
    return change


def _scored_table(program: Program, call: ast.Call, given: ast.expr, target: ast.expr) -> ast.expr:
    match call.func:
        case ast.Attribute(value=table, attr="apply") if _is_zscore(program, given):
            applies_if(type_of(program, table) == "frame", _NO_ZSCORE)
            return table
    applies_if(_is_zscore(program, call.func), _NO_ZSCORE)
    # Whether it gives a frame back depends on SciPy's version, which columns do not mind.
    is_column = isinstance(target, ast.Subscript) and is_column_key(program, target.slice)
    is_own = is_column and name_of(root(target)) == name_of(root(given))
    kind = type_of(program, given)
    applies_if(kind == "vector" or (kind in PANDAS and is_own), _NO_ZSCORE)
    return given


def _is_zscore(program: Program, function: ast.expr) -> bool:
    sources = [source for source, _ in imports_of(program, name_of(root(function)))]
    is_scipy = bool(sources) and all(source.startswith("scipy") for source in sources)
    return is_scipy and (name_of(function) or getattr(function, "attr", "")) == "zscore"
