"""Hand-written statistics per key, which each row looks up: a group's mean, or a value's count."""

import ast
from typing import NamedTuple

from leaklint.checks.detection import Detection
from leaklint.domain.steps import Step
from leaklint.fixes.change import Aspect, Change, Doubt, Inapplicable, applies_if, require
from leaklint.fixes.code.columns import column_names, is_column_key
from leaklint.fixes.code.imports import packages
from leaklint.fixes.code.program import Program, remembered
from leaklint.fixes.code.showing import is_look
from leaklint.fixes.code.syntax import alike, assigned_name, called
from leaklint.fixes.code.variables import is_inline_variable, readers, value_of
from leaklint.fixes.edits.naming import fresh_name, imported, snake_case
from leaklint.fixes.steps import learning

_AVERAGES = ("mean", "median", "std")
_COUNTS = ("count", "size")
_NO_LOOKUP = "the statistic is not a plain one per key"


class Lookup(NamedTuple):
    table: ast.Name
    """The table that it learns from."""
    key: ast.expr
    column: ast.expr | None
    """None for a count of the key's own values."""
    statistic: str
    """The call that ends its code: `mean()`, `value_counts(normalize=True)`."""
    node: ast.expr
    """The expression that gives each row its value."""
    rows: ast.Name
    """The table whose rows get those values."""
    fills: bool = False
    """The values only fill the gaps of `column`."""
    named: ast.Assign | None = None
    """The statement that keeps the statistics in a variable."""

    @property
    def is_count(self) -> bool:
        return not self.statistic.startswith(_AVERAGES)

    def is_like(self, other: "Lookup") -> bool:
        is_same = alike(self.key, other.key) and alike(self.column, other.column)
        return is_same and self.statistic == other.statistic

    def columns(self, program: Program) -> frozenset[str]:
        named = column_names(program, ast.Tuple(list(filter(None, (self.key, self.column)))))
        if named is None:
            raise Doubt("the statistic's columns are not written out")
        return named

    def name(self, program: Program, change: Change) -> str:
        words = [
            snake_case(getattr(one, "id", None) or program.text(one))
            for one in (self.column or self.key, self.key)
        ]
        words = [words[1], "counts"] if self.is_count else [words[0], "by", words[1]]
        return fresh_name(program, change, *words)

    def learned_from(self, program: Program, table: str, key: str = "") -> str:
        key = key or program.quote(self.key)
        if self.column is None:
            return f"{table}[{key}].{self.statistic}"
        return f"{table}.groupby({key})[{program.quote(self.column)}].{self.statistic}"

    def applied_to(self, program: Program, table: str, statistics: str, key: str = "") -> str:
        """A key that the training rows lack gets a count of 0, or the groups' median."""
        key = key or program.quote(self.key)
        if isinstance(value_of(program, self.key), ast.List) and self.column:
            code = f"{table}[{key}].join({statistics}, on={key})[{program.quote(self.column)}]"
        else:  # the values of a categorical key would be categories, and refuse the fallback
            code = f"{table}[{key}].map({statistics})" + ".astype(float)" * _has_categories(program)
        is_filled = getattr(program.parents[self.node], "attr", "") == "fillna" and not self.fills
        if not is_filled:
            code += ".fillna(0)" if self.is_count else f".fillna({statistics}.median())"
            code += ".astype(int)" * (self.is_count and "normalize" not in self.statistic)
        if self.fills and self.column:
            return f"{table}[{program.quote(self.column)}].fillna({code})"
        return code

    def note_effects(self, change: Change) -> None:
        if self.is_count:
            change.alters(Aspect.RANGE, self.node)


def the_lookup(program: Program, detection: Detection) -> tuple[Step, Lookup]:
    step, *others = learning.distinct_steps(program, detection)
    applies_if(not others and "polars" not in packages(program), _NO_LOOKUP)
    return step, lookup_of(program, step)


def lookup_of(program: Program, step: Step) -> Lookup:
    call: ast.AST = step.site.node
    for up in program.ancestors(call):  # `.transform(lambda v: v.fillna(v.median()))`
        if isinstance(up, ast.Lambda):
            call = program.parents[up]
    match call:
        case ast.Call(func=ast.Attribute(value=source, attr="value_counts"), args=[]):
            table, key = _column(source)
            applies_if(all(k.arg == "normalize" for k in call.keywords), _NO_LOOKUP)
            options = "".join(f"normalize={program.text(k.value)}" for k in call.keywords)
            return _mapped(program, call, table, key, None, f"value_counts({options})")
        case ast.Call(func=ast.Attribute(value=source, attr="transform"), args=[how], keywords=[]):
            table, key, column = _grouped(program, source)
            statistic, fills = _statistic(how)
            found = Lookup(table, key, column, f"{statistic}()", call, table, fills)
            applies_if(
                not (found.is_count and isinstance(value_of(program, key), ast.List)), _NO_LOOKUP
            )
            return found
        case ast.Call(func=ast.Attribute(value=source, attr=name), args=[], keywords=[]):
            applies_if(name in (*_AVERAGES, *_COUNTS), _NO_LOOKUP)
            return _mapped(program, call, *_grouped(program, source), f"{name}()")
    raise Inapplicable(_NO_LOOKUP)


def _column(node: ast.expr) -> tuple[ast.Name, ast.expr]:
    match node:
        case ast.Subscript(value=ast.Name() as table, slice=key):
            return table, key
    raise Inapplicable(_NO_LOOKUP)


def _grouped(program: Program, node: ast.expr) -> tuple[ast.Name, ast.expr, ast.expr]:
    match node:
        case ast.Subscript(
            value=ast.Call(
                func=ast.Attribute(value=ast.Name() as table, attr="groupby"), args=[key]
            ) as call,
            slice=column,
        ) if all(k.arg in ("observed", "sort") for k in call.keywords):
            key = key.elts[0] if isinstance(key, ast.List) and len(key.elts) == 1 else key
            is_one = not isinstance(value_of(program, column), ast.List)
            is_one &= len(getattr(value_of(program, key), "elts", "..")) > 1
            if is_one and is_column_key(program, key) and is_column_key(program, column):
                return table, key, column
    raise Inapplicable(_NO_LOOKUP)


def _statistic(how: ast.expr) -> tuple[str, bool]:
    """The statistic that `transform` is given, and whether it only fills gaps."""
    match how:
        case ast.Constant(value=str(name)) if name in (*_AVERAGES, *_COUNTS):
            return name, False
        case ast.Lambda(args=ast.arguments(args=[ast.arg(arg=each)]), body=body):
            for name in _AVERAGES:
                if ast.unparse(body) in (plain := f"{each}.{name}()", f"{each}.fillna({plain})"):
                    return name, called(body) == "fillna"
    raise Inapplicable(_NO_LOOKUP)


def _mapped(
    program: Program,
    call: ast.Call,
    table: ast.Name,
    key: ast.expr,
    column: ast.expr | None,
    statistic: str,
) -> Lookup:
    """The one `df[key].map(statistics)` that uses them, directly or through a variable."""
    node: ast.AST = call
    if getattr(program.parents[node], "attr", "") == "to_dict":
        node = program.parents[program.parents[node]]
    named = program.parents[node]
    if isinstance(named, ast.Assign) and (name := assigned_name(named)):
        users = [u for u in readers(program, name, named) if not is_look(program.statement(u))]
        require(len(users) == 1, f"`{name}` is used in several places")
        node = users[0]
    match program.parents[node]:
        case ast.Call(func=ast.Attribute(value=source, attr="map"), args=[_], keywords=[]) as use:
            rows, own_key = _column(source)
            if alike(own_key, key) and not is_inline_variable(program, rows):
                kept = named if isinstance(named, ast.Assign) else None
                return Lookup(table, key, column, statistic, use, rows, named=kept)
    raise Doubt("the statistics are not looked up with `map`")


@remembered
def _has_categories(program: Program) -> bool:
    makers = ("cut", "qcut", "Categorical", "CategoricalDtype", "read_parquet", "read_feather")
    makers += ("read_pickle", "fetch_openml", "load_dataset")  # type: ignore[assignment]
    return "category" in program.strings or any(name in program.calls_by_name for name in makers)


def target_encoder(program: Program, change: Change, lookup: Lookup) -> tuple[str, str]:
    """A name and the line that builds it. Its `fit_transform` keeps a row's own label out."""
    is_mean = lookup.statistic == "mean()" and not lookup.fills
    is_mean &= not isinstance(value_of(program, lookup.key), ast.List)
    require(is_mean, "only the mean of the label by one key can be cross-fitted")
    user = program.statement(lookup.node)
    maker = imported(program, change, "sklearn.preprocessing.TargetEncoder", user)
    word = getattr(lookup.key, "id", None) or program.text(lookup.key)
    name = fresh_name(program, change, snake_case(word), "encoder")
    return name, f'{name} = {maker}(target_type="continuous")'
