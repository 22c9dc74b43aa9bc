"""The folders that a file adds to `sys.path`, where they are literal or built from `__file__`."""

import ast
import os
from collections.abc import Callable, Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

from leaklint.sources import Source

_LONGEST_PATH = 4096
_KEEPING = frozenset({"str", "fspath", "normpath", "as_posix", "expanduser"})
_COMPLETING = frozenset({"abspath", "realpath", "resolve", "absolute"})
_JOINING = frozenset({"join", "joinpath", "Path", "PurePath", "PosixPath"})


class Additions(NamedTuple):
    first: tuple[str, ...] = ()
    """Searched before the script's own folder."""
    last: tuple[str, ...] = ()


_may_add: WeakKeyDictionary[ast.Module, bool] = WeakKeyDictionary()


def may_add(source: Source) -> bool:
    if source.tree not in _may_add:
        signs = ("sys.path", "addsitedir", "from sys ", "sys as ")
        texts = [cell.text for cell in source.cells.values()]
        _may_add[source.tree] = any(sign in text for text in texts for sign in signs)
    return _may_add[source.tree]


def additions(source: Source, real: str, working_folder: str) -> Additions:
    """What the file at `real` adds, if it is run in `working_folder`."""
    reader = _Reader(real, working_folder)
    for statement in statements_in(source.tree.body):
        reader.read(statement)
    return Additions(tuple(reader.first), tuple(reader.last))


def statements_in(block: list[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in block:
        yield statement
        for arm in getattr(statement, "handlers", None) or getattr(statement, "cases", ()):
            yield from statements_in(arm.body)
        for field in ("body", "orelse", "finalbody"):
            yield from statements_in(getattr(statement, field, []))


class _Reader:
    def __init__(self, real: str, working_folder: str) -> None:
        self.first: list[str] = []
        self.last: list[str] = []
        self._working_folder = working_folder
        self._names = {"__file__": [real]}
        """The paths that each variable may hold: several for a list, or a loop over one."""
        self._spellings = {"sys.path"}

    def read(self, node: ast.stmt) -> None:
        match node:
            case ast.Import(names=names):
                self._spellings |= {f"{n.asname}.path" for n in names if n.name == "sys"}
            case ast.ImportFrom(module="sys", names=names):
                self._spellings |= {n.asname or n.name for n in names if n.name == "path"}
            case ast.Expr(ast.Call(func=func, args=[*_, folder])):
                if _name_of(func) == "addsitedir":
                    self.last += self._folders(folder)
                elif isinstance(func, ast.Attribute) and self._is_sys_path(func.value):
                    if func.attr == "insert":
                        self.first[:0] = self._folders(folder)
                    elif func.attr in ("append", "extend"):
                        self.last += self._folders(folder)
            case ast.AugAssign(target=target, value=value) if self._is_sys_path(target):
                self.last += self._folders(value)
            case ast.Assign([target], value) if self._is_sys_path(target):
                is_last = isinstance(value, ast.BinOp) and self._is_sys_path(value.left)
                sides = [value.left, value.right] if isinstance(value, ast.BinOp) else [value]
                folders = [folder for side in sides for folder in self._folders(side)]
                (self.last if is_last else self.first).extend(folders)
            case (
                ast.Assign([ast.Name(name)], value)
                | ast.AnnAssign(target=ast.Name(name), value=ast.expr() as value)
                | ast.For(ast.Name(name), value)
            ):
                self._names[name] = self._paths(value)

    def _is_sys_path(self, node: ast.expr) -> bool:
        match node:
            case ast.Subscript(value, ast.Slice()):
                return self._is_sys_path(value)
            case ast.Attribute(ast.Name(holder), "path"):
                return f"{holder}.path" in self._spellings or holder == "sys"
            case ast.Attribute(ast.Attribute(attr="sys"), "path"):  # os.sys.path
                return True
        return isinstance(node, ast.Name) and node.id in self._spellings

    def _folders(self, node: ast.expr) -> list[str]:
        return [self._absolute(path) for path in self._paths(node) if "\0" not in path]

    def _absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self._working_folder, path.replace("\\", "/")))

    def _paths(self, node: ast.expr) -> list[str]:
        """Empty where the code does not tell."""
        match node:
            case ast.Constant(str(text)):
                return [text]
            case ast.Name(name):
                return self._names.get(name, [])
            case ast.List(items) | ast.Tuple(items):
                return [path for item in items for path in self._paths(item)[:1]]
            case ast.Starred(value) | ast.FormattedValue(value):
                return self._paths(value)
            case ast.JoinedStr(parts):
                return self._joined(parts, "".join)
            case ast.BinOp(left, ast.Add(), right):
                return self._joined([left, right], "".join)
            case ast.BinOp(left, ast.Div(), right):
                return self._joined([left, right], _join)
            case ast.Attribute(value, "parent"):
                return self._above(value, 1)
            case ast.Attribute(attr="pardir" | "curdir" | "sep"):
                return [getattr(os, node.attr)]
            case ast.Subscript(ast.Attribute(value, "parents"), ast.Constant(int(level))):
                return self._above(value, min(level + 1, 99))
            case ast.Subscript(ast.Call(ast.Attribute(attr="split"), [value]), ast.Constant(0)):
                return [os.path.dirname(path) for path in self._paths(value)]
            case ast.Call(func, args):
                return self._call(func, args)
        return []

    def _call(self, func: ast.expr, args: list[ast.expr]) -> list[str]:
        name = _name_of(func)
        if name in ("getcwd", "cwd"):
            return [self._working_folder]
        if isinstance(func, ast.Attribute) and (name == "joinpath" or not args):
            args = args if name in _JOINING - {"joinpath"} else [func.value, *args]
        if name in _JOINING:
            return self._joined(args, _join)
        if name not in _KEEPING | _COMPLETING | {"dirname"}:
            return []
        change = (
            os.path.dirname if name == "dirname" else str if name in _KEEPING else self._absolute
        )
        return [change(path) for arg in args[:1] for path in self._paths(arg)]

    def _above(self, node: ast.expr, levels: int) -> list[str]:
        return [_join([path, *[os.pardir] * levels]) for path in self._paths(node)]

    def _joined(self, parts: list[ast.expr], join: Callable[[list[str]], str]) -> list[str]:
        """The last part may be one of several, as in `for name in names: ROOT / name`."""
        *heads, tails = [self._paths(part) for part in parts] or [[""]]
        if not all(heads):
            return []
        joined = (join([*(head[0] for head in heads), tail]) for tail in tails)
        return [path for path in joined if len(path) <= _LONGEST_PATH]


def _join(parts: list[str]) -> str:
    return os.path.normpath(os.path.join(*parts))


def _name_of(func: ast.expr) -> str:
    return getattr(func, "attr", None) or getattr(func, "id", "")
