"""The estimators that do what a hand-written fill or scaling does."""

import ast
from collections.abc import Callable
from typing import NamedTuple

from leaklint.fixes.change import Change
from leaklint.fixes.code.imports import is_library_function
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import alike, argument, called, is_constant, receiver
from leaklint.fixes.code.variables import value_of
from leaklint.fixes.edits.naming import imported

_STRATEGIES = {"mean": "mean", "median": "median", "mode": "most_frequent"}
_IMPUTER = "sklearn.impute.SimpleImputer"
_PLAIN_OPTIONS = {"axis": 0, "numeric_only": True, "skipna": True}
IsData = Callable[[ast.expr], bool]
"""Whether an expression holds the values that the step is applied to, or some of their rows."""


class StandIn(NamedTuple):
    maker: str
    options: str = ""
    learners: tuple[ast.stmt, ...] = ()
    """The statements that compute its statistics."""
    risk: str = ""

    def code(self, program: Program, change: Change, user: ast.stmt) -> str:
        change.is_unsafe_unless(not self.risk, self.risk)
        options = self.options
        if self.takes_text and "missing_values" not in options:  # which takes in `None` too
            options = f"missing_values={imported(program, change, 'pandas.NA', user)}, {options}"
        return f"{imported(program, change, self.maker, user)}({options})"

    @property
    def takes_text(self) -> bool:
        return _STRATEGIES["mode"] in self.options


MODE = StandIn(_IMPUTER, 'strategy="most_frequent"', risk="an imputer refuses a column of booleans")


class _Statistic(NamedTuple):
    name: str
    statement: ast.stmt
    is_by_column: bool
    """Also for an array, whose `mean()` is that of all its values."""


def fill_stand_in(
    program: Program, fill: ast.expr, is_data: IsData, gap: str = ""
) -> StandIn | None:
    """For the `X.median()` of `X.fillna(X.median())`. `gap` is a value that stands for a gap."""
    found = _statistic(program, fill, is_data)
    if found is None or found.name not in _STRATEGIES:
        return None
    options, risk = f'strategy="{_STRATEGIES[found.name]}"', ""
    if found.name == "mode":
        risk = MODE.risk
    if gap:
        options, risk = f"missing_values={gap}, {options}", "the imputer would refuse other gaps"
    return StandIn(_IMPUTER, options, (found.statement,), risk)


def whole_fill(program: Program, call: ast.Call, is_data: IsData) -> StandIn | None:
    """`X.fillna(X.median())`, or `X.replace(0, X.median())`."""
    table, fill, gap = receiver(call), argument(call, 0, "value"), ""
    if called(call) == "replace" and is_constant(argument(call, 0, "to_replace"), 0):
        fill, gap = argument(call, 1, "value"), "0"
    elif called(call) != "fillna":
        return None
    is_plain = all(k.arg in ("value", "to_replace", "inplace") for k in call.keywords)
    if table is None or fill is None or not is_plain or not is_data(table):
        return None
    return fill_stand_in(program, fill, is_data, gap)


def scaled_by_hand(value: ast.expr) -> ast.expr | None:
    """The `X` of `(X - a) / b`."""
    match value:
        case ast.BinOp(left=ast.BinOp(left=data, op=ast.Sub()), op=ast.Div()):
            return data
    return None


def scaling_stand_in(
    program: Program, value: ast.expr, is_data: IsData, is_pandas: bool
) -> StandIn | None:
    """`(X - X.mean()) / X.std()`, or `(X - X.min()) / (X.max() - X.min())`."""
    match value:
        case ast.BinOp(left=ast.BinOp(left=data, op=ast.Sub(), right=centre), op=ast.Div()):
            spread = value_of(program, value.right)
        case _:
            return None
    is_range = isinstance(spread, ast.BinOp) and isinstance(spread.op, ast.Sub)
    parts = [centre, spread.left, spread.right] if is_range else [centre, spread]  # type: ignore[attr-defined]
    found = [one for part in parts if (one := _statistic(program, part, is_data))]
    scaler = {("mean", "std"): "StandardScaler", ("min", "max", "min"): "MinMaxScaler"}.get(
        tuple(one.name for one in found)
    )
    is_by_column = is_pandas or all(one.is_by_column for one in found)
    if not (scaler and len(found) == len(parts) and is_by_column and is_data(data)):
        return None
    return StandIn(f"sklearn.preprocessing.{scaler}", "", tuple(one.statement for one in found))


def _statistic(program: Program, node: ast.expr, is_data: IsData) -> _Statistic | None:
    call = _stored_in(program, node) or value_of(program, node)
    match call:
        case ast.Subscript(value=modes, slice=ast.Constant(value=0)):
            call = modes.value if isinstance(modes, ast.Attribute) else modes  # `.iloc[0]`
            if called(call) != "mode":
                return None
        case _ if called(call) == "mode":  # a series, which only fills the first row
            return None
    if not isinstance(call, ast.Call):
        return None
    is_function = is_library_function(program, call)
    source = argument(call, 0) if is_function else receiver(call)
    is_plain = len(call.args) == is_function and all(
        k.arg in _PLAIN_OPTIONS and is_constant(k.value, _PLAIN_OPTIONS[k.arg])
        for k in call.keywords
    )
    if source is None or not is_plain or not is_data(_all_rows(source)):
        return None
    is_by_column = any(k.arg == "axis" for k in call.keywords)
    if is_function and not is_by_column and not isinstance(_all_rows(source), ast.Subscript):
        return None
    return _Statistic(called(call).removeprefix("nan"), program.statement(call), is_by_column)


def _stored_in(program: Program, entry: ast.expr) -> ast.expr | None:
    """The value of `medians[name]`, where the statement above has just set it."""
    match next(program.preceding(program.statement(entry)), None):
        case ast.Assign(targets=[ast.Subscript() as target], value=value) if alike(target, entry):
            return value
    return None


def _all_rows(source: ast.expr) -> ast.expr:
    """Without `dropna()`, and without the choice of the training rows that an earlier fix made."""
    match source:
        case ast.Call(func=ast.Attribute(value=inner, attr="dropna"), args=[], keywords=[]):
            return _all_rows(inner)
        case ast.Subscript(value=ast.Attribute(value=inner, attr="iloc" | "loc"), slice=rows):
            is_ours = getattr(rows, "id", "").startswith(("train_rows", "train_index"))
            return inner if is_ours or isinstance(rows, ast.Slice) else source
        case ast.Subscript(value=inner, slice=ast.Slice()):
            return inner
    return source
