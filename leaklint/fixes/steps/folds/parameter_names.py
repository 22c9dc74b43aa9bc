"""In a pipeline a model's parameters have longer names. The code around a search keeps the old."""

import ast
import re
from itertools import chain

from leaklint.fixes.change import Change, Doubt, require
from leaklint.fixes.code.alternatives import alternatives
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import (
    argument,
    assigned_name,
    called,
    is_constant,
    is_unpacking,
    name_of,
    receiver,
)
from leaklint.fixes.code.variables import readers
from leaklint.fixes.edits.layout import operand, take_code

PREFIX = "model__"
DEPENDS = "later code depends on the search's bare model or its parameter names"
_UNWRITTEN = "the parameter names are not written out"


def prefix_parameters(program: Program, change: Change, grid: ast.expr) -> None:
    if isinstance(grid, ast.Call) and called(grid) == "dict" and not grid.args:
        require(not is_unpacking(grid), _UNWRITTEN)
        names = "|".join(given.arg or "" for given in grid.keywords)
        keywords = rf"(?<![\w.])({names})(?=\s*=(?!=))"
        code, count = re.subn(keywords, rf"{PREFIX}\1", take_code(program, change, grid))
        require(count == len(grid.keywords), _UNWRITTEN)
        change.replaced[grid] = code
    elif isinstance(grid, ast.Dict) and all(_is_plain_name(program, key) for key in grid.keys):
        change.replaced |= {key: _prefixed(program, key) for key in grid.keys if key}
    else:
        # The grid itself stays as it is, for the other code that reads it.
        each, code = alternatives(program, grid), operand(program, grid)
        if all(map(_is_dict, each)):
            change.replaced[grid] = f'{{f"{PREFIX}{{k}}": v for k, v in {code}.items()}}'
        elif all(isinstance(one, ast.List) and all(map(_is_dict, one.elts)) for one in each):
            renamed = f'{{f"{PREFIX}{{k}}": v for k, v in one.items()}}'
            change.replaced[grid] = f"[{renamed} for one in {code}]"
        else:
            raise Doubt(_UNWRITTEN)


def _is_dict(node: ast.expr) -> bool:
    return isinstance(node, ast.Dict | ast.DictComp) or called(node) == "dict"


def _is_plain_name(program: Program, key: ast.expr | None) -> bool:
    return isinstance(key, ast.Constant) and program.text(key)[1:-1] == key.value


def _prefixed(program: Program, key: ast.expr, before: str = "") -> str:
    mark, name = program.text(key)[-1], str(getattr(key, "value", "")).removeprefix(before)
    return f"{mark}{before}{PREFIX}{name}{mark}"


def prefix_parameter(program: Program, change: Change, curve: ast.Call) -> None:
    """That of a `validation_curve`."""
    if (name := argument(curve, 3, "param_name")) is None:
        raise Doubt(_UNWRITTEN)
    is_plain = _is_plain_name(program, name)
    change.replaced[name] = (
        _prefixed(program, name) if is_plain else f'"{PREFIX}" + {operand(program, name)}'
    )


def unprefixed(parameters: str) -> str:
    return f'{{k.removeprefix("{PREFIX}"): v for k, v in {parameters}.items()}}'


def unprefix_best_parameters(program: Program, change: Change, node: ast.Attribute) -> None:
    match up := program.parents[node]:
        case ast.Subscript(slice=ast.Constant(value=str()) as key, ctx=ast.Load()):
            change.replaced[key] = _prefixed(program, key)
        case _:
            _require_only_read(program, up)
            change.replaced[node] = unprefixed(take_code(program, change, node))


def can_be_unprefixed(program: Program, node: ast.Attribute) -> bool:
    try:
        unprefix_best_parameters(program, Change(), node)
    except Doubt:
        return False
    return True


def _require_only_read(program: Program, use: ast.AST) -> None:
    """Of a dict that becomes a comprehension, and so a new one each time."""
    is_changed = not isinstance(getattr(use, "ctx", ast.Load()), ast.Load)
    is_changed |= getattr(use, "attr", "get") not in ("get", "items", "keys", "values", "copy")
    is_in_text = any(isinstance(up, ast.JoinedStr) for up in program.ancestors(use))
    require(not (is_changed or is_in_text), DEPENDS)


def unprefix_results(program: Program, change: Change, node: ast.Attribute) -> None:
    """Of `cv_results_`, where only the entries `params` and `param_*` change."""
    use = program.parents[node]
    if is_printed(program, node):
        return
    if isinstance(use, ast.Subscript) and isinstance(use.slice, ast.Constant):
        if str(use.slice.value).startswith("param_"):
            change.replaced[use.slice] = _prefixed(program, use.slice, "param_")
        require(use.slice.value != "params" or _is_listed(program, use), DEPENDS)
        return
    if isinstance(use, ast.Subscript) and isinstance(use.slice, ast.JoinedStr):
        if program.text(use.slice)[2:].startswith(("mean", "std", "split", "rank")):
            return
    is_by_name = False
    for part in (part for one in _statements_reached(program, node) for part in ast.walk(one)):
        word = getattr(part, "attr", None) or getattr(part, "value", None)
        if word == "params":
            up = program.parents[part]
            whole = part if isinstance(part, ast.Attribute) else up
            require(isinstance(up, ast.List) or _is_listed(program, whole), DEPENDS)
        is_by_name |= isinstance(word, str) and word.startswith("param") and word != "params"
        is_by_name |= isinstance(part, ast.Subscript) and isinstance(part.slice, ast.Name)
    if is_by_name:
        _require_only_read(program, use)
        renamed = f'k.replace("param_{PREFIX}", "param_")'
        results = take_code(program, change, node)
        change.replaced[node] = f"{{{renamed}: v for k, v in {results}.items()}}"


def _statements_reached(program: Program, node: ast.expr) -> list[ast.stmt]:
    """Those that may get a value, or anything that is made of it."""
    found = [program.statement(node)]
    for statement in found:  # which grows meanwhile
        header = getattr(statement, "iter", statement)
        holders = [one for one in program.names_in(statement) if isinstance(one.ctx, ast.Store)]
        reached: list[ast.AST] = []
        for call in program.calls_in(header):
            reached += program.functions(called(call))
            if called(call) in ("append", "extend", "update"):
                holders += program.names_in(call.func)
        for target in getattr(statement, "targets", ()):
            holders += program.names_in(target)[:1]
        reached += (one for name in holders for one in readers(program, name.id, statement))
        if isinstance(statement, ast.Return):
            reached += program.calls_by_name.get(getattr(program.scope(statement), "name", ""), ())
        found += (one for one in dict.fromkeys(map(program.statement, reached)) if one not in found)
    return found


def _is_listed(program: Program, node: ast.AST) -> bool:
    """Whether the settings that were tried are only counted and printed, be it one by one."""
    match up := program.parents[node]:
        case ast.Subscript(slice=key) if up.value is node:
            is_position = not isinstance(getattr(key, "value", None), str) and (
                isinstance(node, ast.Subscript) and is_constant(node.slice, "params")
            )
            return is_position and _is_listed(program, up)
        case ast.Assign() if name := assigned_name(up):
            return all(_is_listed(program, user) for user in readers(program, name, up))
        case ast.Call(args=columns) if called(up) == "zip":
            loop = program.parents[up]
            names = getattr(getattr(loop, "target", None), "elts", [])
            if not isinstance(loop, ast.For) or len(names) != len(columns):
                return False
            name = name_of(names[columns.index(node)])  # type: ignore[arg-type]
            uses = (n for one in loop.body for n in program.names_in(one) if n.id == name)
            later = (n for n in readers(program, name, loop) if not _is_bound_by_loop(program, n))
            return all(is_printed(program, use) for use in chain(uses, later))
    return called(up) == "len" or is_printed(program, node)


def _is_bound_by_loop(program: Program, name: ast.Name) -> bool:
    loops = (up for up in program.ancestors(name) if isinstance(up, ast.For))
    return any(name.id in program.ids_in(loop.target) for loop in loops)


def is_printed(program: Program, node: ast.AST) -> bool:
    up = program.parents[node]
    if isinstance(up, ast.Tuple) or called(up) == "str":
        return is_printed(program, up)
    if isinstance(up, ast.BinOp) or called(up) == "format":  # but for `"%(C)s"` and `"{0[C]}"`
        if called(node) == "str":  # `"best: " + str(search.best_params_)`
            return True
        template = getattr(getattr(up, "left", None) or receiver(up), "value", None)
        return isinstance(template, str) and not re.search(r"%\(|{\w*[.[]", template)
    return isinstance(up, ast.FormattedValue | ast.Expr) or called(up) in ("print", "display")
