"""A statement that overwrites some columns of a frame in a way that a pipeline can repeat."""

import ast
from enum import Enum, auto
from typing import NamedTuple

from leaklint.domain.steps import Kind
from leaklint.fixes.code.columns import FRAME_ATTRIBUTES, column_names, is_column_key
from leaklint.fixes.code.imports import package_of
from leaklint.fixes.code.program import Program, remembered
from leaklint.fixes.code.showing import only_shows
from leaklint.fixes.code.syntax import (
    alike,
    argument,
    arguments,
    assigned_name,
    called,
    is_everything,
    is_in_place,
    name_of,
    receiver,
)
from leaklint.fixes.code.variables import definition, is_steady, value_of
from leaklint.fixes.steps.folds.links import fit_before
from leaklint.fixes.steps.folds.pipeline_members import class_of, fits_in_pipeline
from leaklint.fixes.steps.folds.stand_ins import (
    StandIn,
    fill_stand_in,
    scaling_stand_in,
    whole_fill,
)
from leaklint.libraries.estimators.classes import LEARNING

_BY_COLUMN = frozenset(
    """StandardScaler MinMaxScaler RobustScaler MaxAbsScaler PowerTransformer QuantileTransformer
    SimpleImputer OrdinalEncoder""".split()  # noqa: SIM905
)
_FUNCTION = "sklearn.preprocessing.FunctionTransformer"
ORDINAL = StandIn(
    "sklearn.preprocessing.OrdinalEncoder",
    'handle_unknown="use_encoded_value", unknown_value=-1',
    risk="a category that a fold lacks gets the code -1",
)


class Role(Enum):
    LEARNS = auto()
    FOLLOWS = auto()
    """It learns no values, and joins the pipeline only behind a step that does."""
    RECODES = auto()
    """`map` or `replace`, which keeps the gaps, and so can be done to the raw column."""


class ColumnWrite(NamedTuple):
    statement: ast.stmt
    """With the loop over the columns, if there is one."""
    table: ast.Name
    key: ast.expr | None
    """None for every column of numbers."""
    role: Role
    member: StandIn | ast.expr | None
    """What joins the pipeline: an estimator for hand-written code, or the code's own."""
    learners: tuple[ast.stmt, ...]
    recoding: str = ""

    def takes_text(self, program: Program) -> bool:
        if isinstance(self.member, ast.expr):
            built = program.text(value_of(program, self.member))
            return "most_frequent" in built or "constant" in built
        return self.member is not None and self.member.takes_text

    def may_precede(self, program: Program, later: "ColumnWrite") -> bool:
        """Whether a write that learns nothing can be repeated with this step in front of it."""
        is_fill = "Imputer" in (
            class_of(program, self.member)
            if isinstance(self.member, ast.expr)
            else str(self.member)
        )
        is_for_text = later.role is Role.RECODES or later.member is ORDINAL
        is_mode = isinstance(self.member, StandIn) and self.member.takes_text
        return is_mode if is_for_text else is_fill and not self.takes_text(program)

    def is_by_column(self, program: Program) -> bool:
        """Whether each column's result is made from that column alone."""
        return not isinstance(self.member, ast.expr) or class_of(program, self.member) in _BY_COLUMN


@remembered
def column_writes(program: Program, table: ast.Name) -> list[ColumnWrite]:
    """What this occurrence does to its frame. Empty if it is anything else."""
    statement = program.statement(table)
    match statement:
        case ast.Assign(targets=[target], value=value):
            pass
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=target)) as value):
            if not is_in_place(value):
                return []
        case _:
            return []
    if target is table:
        return _of_whole_frame(program, table, value)
    owner, key = _column(target)
    if owner is not table or key is None or not is_column_key(program, key):
        return []
    found = _of_columns(program, ColumnWrite(statement, table, key, Role.LEARNS, None, ()), value)
    loop = program.parents[statement]
    if found and isinstance(loop, ast.For) and alike(loop.target, key):
        own = {statement, *found.learners}
        is_plain = not loop.orelse and all(
            one in own or _builds(one) or only_shows(program, one, False) for one in loop.body
        )
        is_plain &= found.is_by_column(program) and found.role is not Role.RECODES
        found = found._replace(statement=loop, key=loop.iter) if is_plain else None
    return [found] if found else []


def _builds(statement: ast.stmt) -> bool:
    """`encoder = LabelEncoder()`."""
    return bool(assigned_name(statement)) and called(statement.value)[:1].isupper()  # type: ignore[attr-defined]


def _column(node: ast.expr) -> tuple[ast.expr, ast.expr | None]:
    """The frame and the key of `df["a"]`, `df.a` or `df.loc[:, "a"]`."""
    match node:
        case ast.Subscript(
            value=ast.Attribute(value=table, attr="loc"), slice=ast.Tuple(elts=[rows, key])
        ) if is_everything(rows):
            return table, key
        case ast.Subscript(value=table, slice=key):
            return table, key
        case ast.Attribute(value=table, attr=name) if name not in FRAME_ATTRIBUTES:
            return table, ast.Constant(name)
    return node, None


def _laid_out_as_it_was(node: ast.expr) -> ast.expr:
    """Without `.values`, `.reshape(-1, 1)` and the like."""
    match node:
        case ast.Attribute(value=inner, attr="values"):
            return _laid_out_as_it_was(inner)
        case ast.Call(func=ast.Attribute(value=inner, attr=name), keywords=[]):
            is_column = name == "reshape" and "-1" in map(ast.unparse, node.args)
            if is_column or (name in ("ravel", "flatten", "to_numpy") and not node.args):
                return _laid_out_as_it_was(inner)
    return node


def _holds(program: Program, node: ast.expr, write: ColumnWrite) -> bool:
    """Whether it is the columns that are overwritten, of their frame or of its original."""
    owner, key = _column(_laid_out_as_it_was(node))
    if key is None or write.key is None:
        return False
    match key:
        case ast.List(elts=[only]) if alike(only, write.key):
            pass
        case _ if not alike(key, write.key):
            return False
    if alike(owner, write.table):
        return True
    given = definition(program, write.table.id, write.statement)
    copy = getattr(given, "value", None)
    is_copy = called(copy) == "copy" and alike(receiver(copy), owner)
    names = [write.table.id, name_of(owner)]
    return bool(given and is_copy and is_steady(program, names, given, write.statement))


def _of_columns(program: Program, write: ColumnWrite, value: ast.expr) -> ColumnWrite | None:
    def is_own(node: ast.expr) -> bool:
        return _holds(program, node, write)

    def is_same_column(node: ast.expr) -> bool:
        """A fill may come from another part of the table: `both.age.fillna(train.age.mean())`."""
        owner, key = _column(node)
        return bool(name_of(owner)) and alike(key, write.key)

    is_call = isinstance(value, ast.Call) and is_own(receiver(value) or value)
    stand_in = whole_fill(program, value, is_same_column) if is_call else None  # type: ignore[arg-type]
    if stand_in := stand_in or scaling_stand_in(program, value, is_own, is_pandas=True):
        return write._replace(member=stand_in, learners=(write.statement, *stand_in.learners))
    match value := _laid_out_as_it_was(value):
        case ast.Call(args=[data], keywords=[]) if called(value).endswith("transform"):
            is_text = called(data) == "astype" and ast.unparse(data).endswith("(str)")
            subject = receiver(value)
            if subject and class_of(program, subject) == "LabelEncoder":
                is_ours = is_own(receiver(data) or data if is_text else data)
                return write._replace(role=Role.FOLLOWS, member=ORDINAL) if is_ours else None
            return _of_fitted(program, write, value) if is_own(data) else None
        case ast.Call(args=[data], keywords=[]) if is_own(data):
            if package_of(program, value) == "numpy" and called(value) in ("log", "log1p", "sqrt"):
                function = StandIn(_FUNCTION, program.text(value.func))
                return write._replace(role=Role.FOLLOWS, member=function)
    return _of_recoding(program, write, value)


def _of_fitted(program: Program, write: ColumnWrite, call: ast.Call) -> ColumnWrite | None:
    subject, learner = receiver(call), write.statement
    if called(call) == "transform":
        fit = fit_before(program, name_of(subject), write.statement)
        data = fit and _laid_out_as_it_was(fit.args[0])
        match data:  # an earlier fix has let it learn from the training rows
            case ast.Subscript(value=ast.Attribute(value=columns, attr="iloc" | "loc")):
                data = columns
        if not (fit and data and len(arguments(fit)) == 1 and _holds(program, data, write)):
            return None
        learner = program.statement(fit)
    elif called(call) != "fit_transform":
        return None
    # Any other step's result has other columns than it was given.
    kinds = (Kind.SCALE, Kind.IMPUTE, Kind.ORDINAL)
    if subject is None or LEARNING.get(class_of(program, subject)) not in kinds:
        return None
    found = write._replace(member=subject, learners=(write.statement, learner))
    return found if fits_in_pipeline(program, subject) else None


def _of_recoding(program: Program, write: ColumnWrite, value: ast.expr) -> ColumnWrite | None:
    """`df["a"].map({"no": 0, "yes": 1})`, `df["a"].astype(int)`, or one after the other."""
    recoding = ""
    match value:
        case ast.Call(func=ast.Attribute(value=inner, attr="astype"), args=[kind], keywords=[]):
            if ast.unparse(kind).strip("'").removeprefix("np.").startswith(("int", "float")):
                value, recoding = inner, ".astype(float)"  # which takes gaps
    match value:
        case ast.Call(func=ast.Attribute(value=inner, attr="map" | "replace"), args=[codes]):
            if _gives_numbers(value_of(program, codes)):
                value, recoding = inner, f".{called(value)}({program.quote(codes)}){recoding}"
    is_one = len(column_names(program, write.key) or ()) == 1
    is_plain = recoding and is_one and _holds(program, value, write)
    return write._replace(role=Role.RECODES, recoding=recoding) if is_plain else None


def _gives_numbers(codes: ast.expr) -> bool:
    return (
        isinstance(codes, ast.Dict)
        and all(isinstance(one, ast.Constant) for one in codes.keys)
        and all(type(getattr(one, "value", "")) in (int, float) for one in codes.values)
    )


def _of_whole_frame(program: Program, table: ast.Name, value: ast.expr) -> list[ColumnWrite]:
    """`df.fillna(df.median())`, or `df.fillna({"a": df["a"].median()})`."""
    statement = program.statement(table)
    if not isinstance(value, ast.Call) or not alike(receiver(value), table):
        return []
    write = ColumnWrite(statement, table, None, Role.LEARNS, None, ())
    fills = argument(value, 0, "value")
    found: list[tuple[ast.expr | None, StandIn | None]]
    if called(value) == "fillna" and isinstance(fills, ast.Dict) and all(fills.keys):
        found = [
            (key, fill_stand_in(program, fill, lambda one, key=key: alike(_column(one)[1], key)))  # type: ignore[misc]
            for key, fill in zip(fills.keys, fills.values, strict=True)
        ]
    else:
        stand_in = whole_fill(program, value, lambda one: alike(one, table))
        found = [(None, None if stand_in and stand_in.takes_text else stand_in)]
    writes = [
        write._replace(key=key, member=one, learners=(statement, *one.learners))
        for key, one in found
        if one and (key is None or column_names(program, key))
    ]
    return writes if len(writes) == len(found) else []
