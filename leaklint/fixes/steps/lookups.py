"""Hand-written statistics per key, which each row looks up: a group's mean, or a value's count."""

import ast
from typing import NamedTuple

from leaklint.checks.detection import Detection
from leaklint.domain.steps import Step
from leaklint.fixes.change import Aspect, Change, Doubt, Inapplicable, applies_if, require
from leaklint.fixes.code.column_history import history
from leaklint.fixes.code.columns import FRAME_ATTRIBUTES, column_names, is_column_key
from leaklint.fixes.code.imports import packages
from leaklint.fixes.code.program import Program, remembered
from leaklint.fixes.code.showing import is_look
from leaklint.fixes.code.syntax import alike, argument, assigned_name, called, name_of, receiver
from leaklint.fixes.code.variables import changes, is_inline_variable, readers, value_of
from leaklint.fixes.code.written_sizes import has_few_rows
from leaklint.fixes.edits.naming import fresh_name, imported, snake_case
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.splits import Split

_AVERAGES = ("mean", "median", "std", "min", "max")
_COUNTS = ("count", "size")
_NO_COLUMNS = ("reset_index", "rename", "to_dict", "sort_values", "round", "fillna", "to_frame")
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
    stacked: bool = False
    """It learns from a stack that is made on the spot, and `table` is the first part."""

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
    first, *others = lookups_of(program, step)
    require(not others, f"`{assigned_name(first.named)}` is used in several places")
    applies_if(not first.stacked, _NO_LOOKUP)
    return first


def lookups_of(program: Program, step: Step) -> list[Lookup]:
    """One for each place where rows look the statistics up."""
    call: ast.AST = step.site.node
    for up in program.ancestors(call):  # `.transform(lambda v: v.fillna(v.median()))`
        if isinstance(up, ast.Lambda):
            call = program.parents[up]
    match call:
        case ast.Call(func=ast.Attribute(value=source, attr="transform"), args=[how], keywords=[]):
            grouped, column = _picked(source)
            table, key = _grouped(program, grouped, column)
            statistic, fills = _statistic(how)
            found = Lookup(table, key, column, f"{statistic}()", call, table, fills)
            is_by_several = isinstance(value_of(program, key), ast.List)
            applies_if(not (found.is_count and is_by_several), _NO_LOOKUP)
            if found.is_count and alike(key, column):
                found = found._replace(column=None, statistic="value_counts()")
            return [found]
    return _mapped(program, per_key(program, call))


def per_key(program: Program, call: ast.AST) -> Lookup:
    """Statistics that are a series by key. `node` is that series: no row has looked them up yet."""
    if not isinstance(call, ast.Call) or (source := receiver(call)) is None:
        raise Inapplicable(_NO_LOOKUP)
    name, up = called(call), program.parents[call]
    options = {given.arg: program.text(given.value) for given in call.keywords}
    if name in ("agg", "aggregate") and len(call.args) == 1:
        name = _statistic(call.args[0])[0]
        applies_if(isinstance(call.args[0], ast.Constant), _NO_LOOKUP)
    else:
        applies_if(not call.args and options.keys() <= {"normalize", "numeric_only"}, _NO_LOOKUP)
    if name == "value_counts":
        return _counts(program, call, source, options.get("normalize", ""))
    applies_if(name in (*_AVERAGES, *_COUNTS), _NO_LOOKUP)
    if called(source) == "groupby" and name == "size":
        table, key = _grouped(program, source, None)
        applies_if(not isinstance(value_of(program, key), ast.List), _NO_LOOKUP)
        return Lookup(table, key, None, "value_counts()", call, table)
    is_picked_later = called(source) == "groupby" and isinstance(up, ast.expr)
    node = up if is_picked_later and isinstance(up, ast.expr) else call
    grouped, column = (source, _picked(node)[1]) if is_picked_later else _picked(source)
    table, key = _grouped(program, grouped, column)
    return Lookup(table, key, column, f"{name}()", node, table)


def _counts(program: Program, call: ast.Call, source: ast.expr, normalize: str) -> Lookup:
    is_stack = isinstance(source, ast.Call) and called(source) == "concat" and not source.keywords
    parts = getattr(source.args[0], "elts", [source]) if is_stack else [source]  # type: ignore[attr-defined]
    (table, key), *rest = map(_column, parts)
    applies_if(all(alike(key, other) for _, other in rest), _NO_LOOKUP)
    node: ast.expr = call
    match program.parents[call]:
        case ast.BinOp(op=ast.Div(), right=ast.Call(args=[counted]) as size) as share:
            if called(size) == "len" and alike(counted, table) and not normalize:
                node, normalize = share, "True"
    statistic = f"value_counts({normalize and f'normalize={normalize}'})"
    return Lookup(table, key, None, statistic, node, table, stacked=bool(rest))


def _picked(node: ast.expr) -> tuple[ast.expr, ast.expr]:
    """The `df` and the `"a"` of `df["a"]`, or of `df.a`."""
    match node:
        case ast.Subscript(value=whole, slice=key):
            return whole, key
        case ast.Attribute(value=whole, attr=name) if name not in (*FRAME_ATTRIBUTES, *_NO_COLUMNS):
            return whole, ast.Constant(name)
    raise Inapplicable(_NO_LOOKUP)


def _column(node: ast.expr) -> tuple[ast.Name, ast.expr]:
    table, key = _picked(node)
    if not isinstance(table, ast.Name):
        raise Inapplicable(_NO_LOOKUP)
    return table, key


def _grouped(
    program: Program, node: ast.expr, column: ast.expr | None
) -> tuple[ast.Name, ast.expr]:
    match node:
        case ast.Call(func=ast.Attribute(value=ast.Name() as table, attr="groupby")) if (
            key := argument(node, 0, "by")
        ) and all(k.arg in ("by", "observed", "sort") for k in node.keywords):
            key = key.elts[0] if isinstance(key, ast.List) and len(key.elts) == 1 else key
            is_one = len(getattr(value_of(program, key), "elts", "..")) > 1
            if column is not None:
                is_one &= not isinstance(value_of(program, column), ast.List)
                is_one &= is_column_key(program, column)
            if is_one and is_column_key(program, key):
                return table, key
    raise Inapplicable(_NO_LOOKUP)


def _mapped(program: Program, statistics: Lookup) -> list[Lookup]:
    """Each `df[key].map(statistics)`, directly or through a variable."""
    node: ast.AST = statistics.node
    if getattr(program.parents[node], "attr", "") == "to_dict":
        node = program.parents[program.parents[node]]
    users, named = [node], program.parents[node]
    if isinstance(named, ast.Assign) and (name := assigned_name(named)):
        users = [u for u in readers(program, name, named) if not is_look(program.statement(u))]
        statistics = statistics._replace(named=named)
    found = []
    for user in users:
        match program.parents[user]:
            case ast.Call(func=ast.Attribute(value=keys, attr="map"), args=[_], keywords=[]) as use:
                rows, key = _column(keys)
                if alike(key, statistics.key) and not is_inline_variable(program, rows):
                    found.append(statistics._replace(node=use, rows=rows))
    require(found and len(found) == len(users), "the statistics are not looked up with `map`")
    return found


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


@remembered
def _has_categories(program: Program) -> bool:
    makers = ("cut", "qcut", "Categorical", "CategoricalDtype", "read_parquet", "read_feather")
    makers += ("read_pickle", "fetch_openml", "load_dataset")  # type: ignore[assignment]
    return "category" in program.strings or any(name in program.calls_by_name for name in makers)


def require_plain_mean(program: Program, lookup: Lookup) -> None:
    is_mean = lookup.statistic == "mean()" and not lookup.fills
    is_mean &= not isinstance(value_of(program, lookup.key), ast.List)
    require(is_mean, "only the mean of the label by one key can be cross-fitted")


def target_encoder(program: Program, change: Change, lookup: Lookup) -> tuple[str, str]:
    """A name and the line that builds it. Its `fit_transform` keeps a row's own label out."""
    require_plain_mean(program, lookup)
    user = program.statement(lookup.node)
    past = history(program, lookup.table.id, user, frozenset())
    is_tiny = past is not None and has_few_rows(program, past.origin)
    change.is_unsafe_unless(not is_tiny, "there may be too few rows for the encoder's folds")
    maker = imported(program, change, "sklearn.preprocessing.TargetEncoder", user)
    word = getattr(lookup.key, "id", None) or program.text(lookup.key)
    name = fresh_name(program, change, snake_case(word), "encoder")
    return name, f'{name} = {maker}(target_type="continuous")'


def training_labels(
    program: Program, lookup: Lookup, split: Split, position: int, side: int
) -> str:
    """The part of the split that holds the column whose mean was taken, still unchanged."""
    columns = column_names(program, lookup.column) or frozenset()
    before = history(program, lookup.table.id, program.statement(lookup.table), columns)
    for at, given in enumerate(split.call.args):
        value = value_of(program, given)
        value = (
            value.value if isinstance(value, ast.Attribute) and value.attr == "values" else value
        )
        is_column = isinstance(value, ast.Subscript) and alike(value.slice, lookup.column)
        if is_column or (at == position and len(split.call.args) == 1):
            table = name_of(getattr(value, "value", None) if is_column else given)
            used = program.statement(value if is_column else given)
            is_same = not any(changes(program, name_of(given), used, split.statement))
            if before and is_same and history(program, table, used, columns) == before:
                part = split.parts(at, side)[0]
                return part if is_column else f"{part}[{program.text(lookup.column or given)}]"
    raise Doubt("the labels do not go to the same split")
