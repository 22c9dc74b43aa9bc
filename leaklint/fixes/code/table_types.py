"""The type of a table, as far as the code shows it. A dict or a bunch is indexed like a frame."""

import ast
from typing import Literal, cast

from leaklint.fixes.code.call_effects import TRANSFORMS, effect_of
from leaklint.fixes.code.columns import FRAME_ATTRIBUTES, is_column_key
from leaklint.fixes.code.imports import package_of, packages
from leaklint.fixes.code.program import Program, remembered
from leaklint.fixes.code.syntax import (
    FUNCTIONS,
    argument,
    called,
    end,
    name_of,
    receiver,
    root,
    within,
)
from leaklint.fixes.code.variables import Mentions, definition, value_of, variable

TableType = Literal["frame", "series", "array", "vector", "list", "sparse", "rows", "stream", ""]
"""A vector is an array of one dimension. `rows` can be indexed, whatever it is; a stream cannot."""
PANDAS = ("frame", "series")
DENSE_STEPS = ("StandardScaler()", "MinMaxScaler()", "RobustScaler()")
"""They neither take nor give a sparse matrix."""
_ONLY_PANDAS = frozenset(
    """iloc loc head info describe drop dropna fillna isnull isna groupby columns median mode apply
    value_counts""".split()  # noqa: SIM905
)
_MAKERS: dict[str, TableType] = {
    **dict.fromkeys("read_csv read_excel read_parquet read_table read_feather".split(), "frame"),  # noqa: SIM905
    **dict.fromkeys(("merge", "read_sql", "read_json"), "frame"),
    **dict.fromkeys(("sorted", "readlines", "splitlines", "split"), "list"),
    **dict.fromkeys("map filter zip iter open reversed set enumerate chain".split(), "stream"),  # noqa: SIM905
    **dict.fromkeys(("values", "keys", "items", "dict"), "stream"),
}


@remembered
def type_of(program: Program, node: ast.expr) -> TableType:
    match node:
        case ast.Name():
            return _of_variable(program, node)
        case ast.List() | ast.ListComp() | ast.Tuple():
            return "list"
        case ast.GeneratorExp() | ast.Set() | ast.SetComp() | ast.Dict() | ast.DictComp():
            return "stream"
        case ast.BinOp(left=left):
            return type_of(program, left)
        case ast.Attribute(value=table, attr="values"):
            return "vector" if type_of(program, table) == "series" else "array"
        case ast.Attribute(value=table, attr=name):
            if name_of(table) == "self":
                return ""
            is_column = type_of(program, table) == "frame" and name not in FRAME_ATTRIBUTES
            return "series" if is_column or name == "str" else "rows"
        case ast.Subscript():
            return _of_part(program, node)
        case ast.Call():
            return _of_result(program, node)
    return ""


def _of_variable(program: Program, name: ast.Name) -> TableType:
    statement = program.statement(name)
    given, value = definition(program, name.id, statement), value_of(program, name)
    found: TableType = ""
    match given:
        case _ if value is not name:
            found = type_of(program, value)
        case ast.Assign(targets=[ast.Tuple(elts=targets)], value=source) if name.id in (
            names := [name_of(target) for target in targets]
        ):
            at = names.index(name.id)
            if isinstance(source, ast.Call) and called(source) == "train_test_split":
                found = type_of(program, argument(source, at // 2) or source)
            elif isinstance(source, ast.Call) and called(source) == "fit_resample":
                found = type_of(program, argument(source, at) or source)
            elif isinstance(source, ast.Call) and package_of(program, source) == "sklearn":
                is_plain = called(source).startswith(("load_", "make_"))
                is_plain &= "as_frame" not in program.text(source)
                found = ("vector" if at else "array") if is_plain else "rows"
        case None:
            found = _of_every_binding(program, name)
    if found in ("", "rows") and given is not None:
        mentions = variable(program, name.id, name)
        if within(_pandas_uses(program, mentions), end(given), end(statement)):
            return "frame" if _picks_columns(program, mentions) else "rows"
    return found


def _of_every_binding(program: Program, name: ast.Name) -> TableType:
    """Of a parameter, what all calls give it; of a global, what it is always assigned."""
    scope = program.scope(name)
    sources: list[ast.expr | None] = []
    if isinstance(scope, FUNCTIONS) and name.id in (names := [a.arg for a in scope.args.args]):
        at = names.index(name.id) - (names[0] == "self")
        uses = program.mentions.get(scope.name, ())
        sources += (None for use in uses if getattr(program.parents[use], "func", None) is not use)
        sources += (
            argument(call, at, name.id) for call in program.calls_by_name.get(scope.name, ())
        )
    for store in variable(program, name.id, name).stores.names:
        up = program.parents[store]
        if isinstance(up, ast.withitem):
            sources.append(up.context_expr)
        elif not isinstance(up, ast.Assign) or name_of(root(up.value)) != name.id:
            sources.append(up.value if isinstance(up, ast.Assign) else None)
        elif not isinstance(up.value, ast.Call) or not _keeps_type(program, up.value):
            sources.append(None)
    program.facts[type_of.__wrapped__, name] = ""  # type: ignore[attr-defined]  # it may recur
    return _common([type_of(program, source) if source else "" for source in sources])


def _keeps_type(program: Program, call: ast.Call) -> bool:
    """`df = df.dropna()`."""
    known = effect_of(program, call)
    return known is not None and isinstance(known[0], ast.Name) and known[1].returns == "same"


def _common(types: list[TableType]) -> TableType:
    if "stream" in types:
        return "stream"
    return "" if not types or "" in types else types[0] if len(set(types)) == 1 else "rows"


def _of_part(program: Program, node: ast.Subscript) -> TableType:
    table, key = node.value, node.slice
    is_indexer = isinstance(table, ast.Attribute) and table.attr in ("loc", "iloc")
    whole = type_of(program, getattr(table, "value") if is_indexer else table)  # noqa: B009
    if isinstance(key, ast.Tuple) and len(key.elts) == 2:
        is_one = isinstance(key.elts[1], ast.Constant | ast.UnaryOp)
        if is_indexer:
            return "series" if is_one else "frame"
        return "rows" if whole != "array" else "vector" if is_one else "array"
    picked = value_of(program, key)
    if isinstance(picked, ast.List) and is_column_key(program, key):
        return "" if "polars" in packages(program) else "frame"
    if whole == "frame" and (isinstance(picked, ast.Constant | ast.JoinedStr | ast.Name)):
        return "series" if not isinstance(picked, ast.Name) else "rows"
    return whole if whole not in ("", "stream") and not isinstance(key, ast.Constant) else "rows"


def _of_result(program: Program, call: ast.Call) -> TableType:
    name, package = called(call), package_of(program, call)
    if helpers := program.functions(name):
        inner = [node for helper in helpers for node in ast.walk(helper)]
        if any(isinstance(node, ast.Yield | ast.YieldFrom) for node in inner):
            return "stream"
        program.facts[type_of.__wrapped__, call] = ""  # type: ignore[attr-defined]  # it may recur
        values = (node.value for node in inner if isinstance(node, ast.Return) and node.value)
        return _common([type_of(program, value) for value in values])
    if package == "polars":
        return "rows"
    if name == "to_dict" and "records" in program.text(call):
        return "list"
    if known := effect_of(program, call):
        given, returns = type_of(program, known[0]), known[1].returns
        if returns == "array" and name != "reshape" and given in ("series", "vector"):
            return "vector"
        if returns == "same":
            return given if given not in ("", "stream") else "rows"
        return "" if returns == "other" else cast(TableType, returns)
    table = receiver(call)
    if table is not None and name in TRANSFORMS:
        # A vectoriser's result is sparse, and `set_output` makes any of them a frame.
        is_dense = program.text(value_of(program, table)).endswith(DENSE_STEPS)
        is_set = not program.calls_by_name.keys().isdisjoint(("set_output", "set_config"))
        return "array" if is_dense and not is_set else "rows"
    if table is not None and type_of(program, table) in PANDAS:
        is_alike = name in ("sample", "head", "tail", "merge", "join", "append")
        return type_of(program, table) if is_alike else "rows"
    if name == "concat" and (parts := getattr(argument(call, 0, "objs"), "elts", None)):
        return "frame" if type_of(program, parts[0]) == "frame" else "rows"
    if package == "numpy":
        return "array"
    return _MAKERS.get(name, "")


@remembered
def _pandas_uses(program: Program, mentions: Mentions) -> list[ast.Name]:
    def is_pandas(mention: ast.Name) -> bool:
        up = program.parents[mention]
        has_list = isinstance(up, ast.Subscript) and isinstance(up.slice, ast.List)
        user = program.parents[up] if isinstance(up, ast.Subscript) else up
        return has_list or getattr(user, "attr", "") in _ONLY_PANDAS

    return [] if "polars" in packages(program) else list(filter(is_pandas, mentions.names))


@remembered
def _picks_columns(program: Program, mentions: Mentions) -> bool:
    ups = (program.parents[mention] for mention in mentions.names)
    return any(
        getattr(up, "attr", "") == "columns"
        or (isinstance(up, ast.Subscript) and is_column_key(program, up.slice))
        for up in ups
    )


def has_pandas_columns(program: Program, table: ast.Name) -> bool:
    """Whether `table["a"]` is a series. If the table were an array by now, that would fail."""
    is_used_so = bool(_pandas_uses(program, variable(program, table.id, table)))
    return type_of(program, table) == "frame" or (
        is_used_so and type_of(program, table) != "stream"
    )
