"""A statement that overwrites some columns of a frame in a way that a pipeline can repeat."""

import ast
import re
from typing import NamedTuple

from leaklint.domain.steps import Kind
from leaklint.fixes.code.columns import FRAME_ATTRIBUTES, column_names, is_column_key, loop_over
from leaklint.fixes.code.program import Program, remembered
from leaklint.fixes.code.row_labels import is_mask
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
from leaklint.fixes.steps.folds.model_needs import needs_frame
from leaklint.fixes.steps.folds.pipeline_members import class_of, fits_in_pipeline
from leaklint.fixes.steps.folds.stand_ins import (
    StandIn,
    fill_stand_in,
    scaling_stand_in,
    whole_fill,
)
from leaklint.libraries.estimators.classes import LEARNING

BY_COLUMN_STEPS = frozenset(
    """StandardScaler MinMaxScaler RobustScaler MaxAbsScaler PowerTransformer QuantileTransformer
    SimpleImputer OrdinalEncoder""".split()  # noqa: SIM905
)


class ColumnWrite(NamedTuple):
    statement: ast.stmt
    """With the loop over the columns, if there is one."""
    table: ast.Name
    key: ast.expr | None
    """None for every column of numbers."""
    member: StandIn | ast.expr
    """What joins the pipeline: an estimator for hand-written code, or the code's own."""
    learners: tuple[ast.stmt, ...]
    source: ast.expr | None = None
    """The key of the column that it reads, if that is another."""

    def maker(self, program: Program) -> str:
        """The class of what joins the pipeline."""
        if isinstance(self.member, ast.expr):
            return class_of(program, self.member)
        return self.member.maker

    def takes_text(self, program: Program) -> bool:
        if isinstance(self.member, ast.expr):
            built = program.text(value_of(program, self.member))
            return "most_frequent" in built or "constant" in built
        return self.member.takes_text

    def fills_gaps(self, program: Program) -> bool:
        """With a statistic of each column, so that it can as well fill other codes for them."""
        options = (
            self.member.options
            if isinstance(self.member, StandIn)
            else program.text(value_of(program, self.member))
        )
        is_plain = (
            re.search(r"constant|indicator|missing_values\s*=\s*(?!np\.nan)\S", options) is None
        )
        return self.maker(program).endswith("SimpleImputer") and is_plain

    def is_by_column(self, program: Program) -> bool:
        """Whether each column's result is made from that column alone."""
        return (
            not isinstance(self.member, ast.expr)
            or class_of(program, self.member) in BY_COLUMN_STEPS
        )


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
    if owner is not table or key is None:
        return []
    # An estimator is not given some of the rows, and put back in their place.
    is_listed = called(value) == "fit_transform" and name_of(key) and not is_mask(program, key)
    if not (is_column_key(program, key) or (is_listed and not loop_over(program, key))):  # type: ignore[arg-type]
        return []
    found = _of_columns(program, ColumnWrite(statement, table, key, value, ()), value)
    loop: ast.AST = program.parents[statement]
    whole: ast.stmt = statement
    if isinstance(loop, ast.If) and found and _asks_for_gaps(program, loop, found):
        whole = loop
        loop = program.parents[whole]
        found = found._replace(statement=whole)
    if found and isinstance(loop, ast.For) and alike(loop.target, key):
        own = {whole, *found.learners}
        is_plain = not loop.orelse and all(
            one in own or _runs_straight(program, one, name_of(key)) for one in loop.body
        )
        is_plain &= found.is_by_column(program)
        found = found._replace(statement=loop, key=loop.iter) if is_plain else None
    return [found] if found else []


def _asks_for_gaps(program: Program, branch: ast.If, write: ColumnWrite) -> bool:
    """`if df[name].isna().any():`, around a fill that would do nothing otherwise."""
    asked = re.fullmatch(
        r"(.*)\.is(na|null)\(\)\.(any\(\)|sum\(\)( > 0)?)", ast.unparse(branch.test)
    )
    is_own = asked and write.key and asked[1] == f"{write.table.id}[{ast.unparse(write.key)}]"
    is_plain = not branch.orelse and all(
        one in write.learners or only_shows(program, one, False) for one in branch.body
    )
    # A column of text with no gaps may be among them.
    is_numeric = column_names(program, write.key) and not needs_frame(program)
    return bool(is_own and is_plain and is_numeric) and write.fills_gaps(program)


def _runs_straight(program: Program, statement: ast.stmt, counter: str) -> bool:
    """Beside the step in a loop over columns, such as the same fill of another table."""
    is_simple = isinstance(statement, ast.Assign | ast.Expr) and assigned_name(statement) != counter
    return is_simple or only_shows(program, statement, False)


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
            owner, key = _column(_laid_out_as_it_was(data))
            key = key.elts[0] if isinstance(key, ast.List) and len(key.elts) == 1 else key
            is_one = all(isinstance(one, ast.Constant) for one in (key, write.key))
            if is_one and not is_own(data) and alike(owner, write.table):
                found = _of_fitted(program, write._replace(key=key), value)
                return found and found._replace(key=write.key, source=key)
            return _of_fitted(program, write, value) if is_own(data) else None
    return None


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


def _of_whole_frame(program: Program, table: ast.Name, value: ast.expr) -> list[ColumnWrite]:
    """`df.fillna(df.median())`, or `df.fillna({"a": df["a"].median()})`."""
    statement = program.statement(table)
    if not isinstance(value, ast.Call) or not alike(receiver(value), table):
        return []
    write = ColumnWrite(statement, table, None, value, ())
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
