"""Turns a marimo app, whose cells are functions in display order, into the code that it runs."""

import ast
import copy
import heapq
from typing import NamedTuple

from leaklint.sources.parsing import Parsed, Skipped

_Function = ast.FunctionDef | ast.AsyncFunctionDef


class _Cell(NamedTuple):
    needs: list[str]
    gives: list[str]
    body: list[ast.stmt]


def unwrap_app(body: list[ast.stmt]) -> Parsed:
    """Any other script comes back as it is. The statements that are given are not changed."""
    app = next(filter(None, map(_app_name, body)), None)
    if app is None:
        return Parsed(body, [])
    shared: list[ast.stmt] = []
    cells: list[_Cell] = []
    skipped: list[Skipped] = []
    for statement in body:
        roles = [_member(app, node) for node in getattr(statement, "decorator_list", ())]
        match statement:
            case ast.FunctionDef() | ast.AsyncFunctionDef() if "cell" in roles:
                cells.append(_read_cell(statement))
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() if any(roles):
                plain = copy.copy(statement)
                plain.decorator_list = [d for d in plain.decorator_list if not _member(app, d)]
                shared.append(plain)
            case ast.With(items=[item]) if _member(app, item.context_expr) == "setup":
                shared += statement.body
            case ast.Expr(value) if _member(app, value) == "_unparsable_cell":
                end_line = statement.end_lineno or statement.lineno
                skipped.append(
                    Skipped(statement.lineno, end_line, "marimo could not parse the cell")
                )
            case _:
                shared.append(statement)
    return Parsed(shared + [line for cell in _in_run_order(cells) for line in cell.body], skipped)


def _app_name(statement: ast.stmt) -> str | None:
    match statement:
        case ast.Assign(
            [ast.Name(name)], ast.Call(ast.Attribute(ast.Name("marimo" | "mo"), "App"))
        ):
            return name
    return None


def _member(app: str, node: ast.expr) -> str | None:
    """`cell` for both `app.cell` and `app.cell(hide_code=True)`."""
    match node.func if isinstance(node, ast.Call) else node:
        case ast.Attribute(ast.Name(owner), member) if owner == app:
            return member
    return None


def _read_cell(function: _Function) -> _Cell:
    needs = [parameter.arg for parameter in function.args.args]
    *body, last = function.body
    if not isinstance(last, ast.Return):
        return _Cell(needs, [], function.body)
    return _Cell(needs, [node.id for node in ast.walk(last) if isinstance(node, ast.Name)], body)


def _in_run_order(cells: list[_Cell]) -> list[_Cell]:
    """Each cell after those that it needs, and otherwise in display order."""
    giver = {name: index for index, cell in enumerate(cells) for name in cell.gives}
    waits_for = [{giver[name] for name in cell.needs if name in giver} for cell in cells]
    dependants: list[list[int]] = [[] for _ in cells]
    for index, needed in enumerate(waits_for):
        for other in needed:
            dependants[other].append(index)
    ready = [index for index, needed in enumerate(waits_for) if not needed]
    order = []
    while ready:
        order.append(done := heapq.heappop(ready))
        for index in dependants[done]:
            waits_for[index].remove(done)
            if not waits_for[index]:
                heapq.heappush(ready, index)
    in_cycles = [index for index, needed in enumerate(waits_for) if needed]
    return [cells[index] for index in order + in_cycles]
