"""scikit-learn's `scale` and its kin, and the classes that do the same and can be applied again."""

import ast

from leaklint.fixes.change import Change, require
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import called
from leaklint.fixes.code.table_types import type_of
from leaklint.fixes.edits.naming import fresh_name, imported, snake_case

_SCALERS = {
    "scale": "StandardScaler",
    "minmax_scale": "MinMaxScaler",
    "robust_scale": "RobustScaler",
    "maxabs_scale": "MaxAbsScaler",
}


def scaler_class(program: Program, change: Change, call: ast.Call) -> str:
    """The class that does what a function does with its defaults. Empty for any other call."""
    name = called(call)
    if name not in _SCALERS or len(call.args) != 1 or call.keywords or program.functions(name):
        return ""
    # The functions take one column as a vector, which the classes refuse.
    found = type_of(program, call.args[0])
    require(found not in ("series", "vector", "list"), "a scaler refuses a single column")
    change.is_unsafe_unless(found in ("frame", "array"), "the table may be one column")
    return _SCALERS[name]


def scaler_code(program: Program, change: Change, call: ast.Call, user: ast.stmt) -> str:
    return f"{imported(program, change, f'sklearn.preprocessing.{_SCALERS[called(call)]}', user)}()"


def new_scaler(program: Program, change: Change, call: ast.Call, user: ast.stmt) -> tuple[str, str]:
    """A name, and the line that builds it."""
    name = fresh_name(program, change, snake_case(_SCALERS[called(call)]))
    return name, f"{name} = {scaler_code(program, change, call, user)}"
