"""A source, indexed for the questions that rewrites ask: what stands where, and who uses a name."""

import ast
import json
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property, wraps
from typing import Any, TypeVar, cast

from leaklint.fixes.change import Doubt
from leaklint.fixes.code.syntax import (
    FUNCTIONS,
    LOOPS,
    SCOPES,
    blocks_of,
    called,
    end,
    flattened,
    holds,
    start,
)
from leaklint.sources import Source

Replacements = Mapping[ast.expr, str]
Renderer = Callable[[str, ast.expr | ast.stmt, Replacements], str]
_Question = TypeVar("_Question", bound=Callable[..., object])
_DECLARING = {*SCOPES, ast.alias, ast.arg, ast.Global, ast.Nonlocal, ast.ExceptHandler}
_UNASKED = object()
_BY_NAME = ("globals", "locals", "vars", "eval", "exec")
# Not the `% (a, b)` or the `!= 0` that goes on from the line above.
_MAGIC = r"(?m)^[ \t]*(?:\w+ *= *)?(?:%(?!time\b| *\()|!(?!=))(.*)"
_NO_CHILDREN = frozenset({"ctx", "op", "ops", "arg", "type_comment", "conversion"})


class Program:
    """Without a renderer, quoted code keeps its old parts: enough to tell that a fix exists."""

    def __init__(self, source: Source, render: Renderer | None = None) -> None:
        self.source = source
        self._render = render
        self.parents: dict[ast.AST, ast.AST] = {}
        self.mentions: dict[str, list[ast.Name]] = {}
        """Each name's occurrences, in the order of the file."""
        self.declared: dict[str, list[ast.AST]] = {}
        """The imports, definitions, parameters and `global` statements of each name."""
        self._names: list[ast.Name] = []
        self._calls: list[ast.Call] = []
        self._attributes: list[ast.Attribute] = []
        self._constants: list[ast.Constant] = []
        self._names_in: dict[ast.AST, list[ast.Name]] = {}
        self._places: dict[ast.stmt, tuple[list[ast.stmt], int]] = {}
        self._scopes: dict[ast.AST, ast.AST] = {}
        self.facts: dict[tuple[object, ...], Any] = {}
        """The answers of the functions that are `remembered`."""
        self.reserved: dict[str, int] = {}
        """Names that changes to this program will add, each with the last number that it took."""
        self._index()
        self._starts = [start(name) for name in self._names]

    def _index(self) -> None:
        pending: list[ast.AST] = [self.source.tree]
        parents = self.parents
        for node in pending:
            if type(node) is ast.Name:
                self._names.append(node)
                continue
            if type(node) is ast.Constant:
                self._constants.append(node)
                continue
            if type(node) is ast.Attribute:
                self._attributes.append(node)
                parents[node.value] = node
                pending.append(node.value)
                continue
            if type(node) is ast.Call:
                self._calls.append(node)
            elif type(node) in _DECLARING:
                for name in _declared_by(node):
                    self.declared.setdefault(name, []).append(node)
            for field in _children_of(node._fields):
                value = getattr(node, field, None)
                if type(value) is list:
                    for child in value:
                        if isinstance(child, ast.AST):
                            parents[child] = node
                            pending.append(child)
                elif isinstance(value, ast.AST):
                    parents[value] = node
                    pending.append(value)
        self._names.sort(key=start)
        self._calls.sort(key=start)
        for mention in self._names:
            self.mentions.setdefault(mention.id, []).append(mention)

    def names_in(self, node: ast.expr | ast.stmt) -> list[ast.Name]:
        if type(node) is ast.Constant:
            return []
        if node not in self._names_in:
            first = bisect_left(self._starts, start(node))
            self._names_in[node] = self._names[first : bisect_left(self._starts, end(node), first)]
        return self._names_in[node]

    def calls_in(self, node: ast.expr | ast.stmt) -> list[ast.Call]:
        first = bisect_left(self._calls, start(node), key=start)
        last = bisect_left(self._calls, end(node), first, key=start)
        return [call for call in self._calls[first:last] if end(call) <= end(node)]

    @cached_property
    def calls_by_name(self) -> dict[str, list[ast.Call]]:
        found: dict[str, list[ast.Call]] = {}
        for call in self._calls:
            found.setdefault(called(call), []).append(call)
        return found

    @cached_property
    def attribute_reads(self) -> dict[str, list[ast.Attribute]]:
        found: dict[str, list[ast.Attribute]] = {}
        for node in self._attributes:
            if type(node.ctx) is ast.Load:
                found.setdefault(node.attr, []).append(node)
        return found

    @cached_property
    def strings(self) -> dict[str, tuple[int, int]]:
        """Each string in the code, with the first place where it stands."""
        found: dict[str, tuple[int, int]] = {}
        for node in self._constants:
            if type(node.value) is str:
                found[node.value] = min(start(node), found.get(node.value, start(node)))
        return found

    def functions(self, name: str) -> list[ast.FunctionDef | ast.AsyncFunctionDef]:
        return [node for node in self.declared.get(name, ()) if isinstance(node, FUNCTIONS)]

    def ids_in(self, node: ast.expr | ast.stmt) -> set[str]:
        return {name.id for name in self.names_in(node)}

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def statement(self, node: ast.AST) -> ast.stmt:
        while not isinstance(node, ast.stmt):
            if node not in self.parents:
                raise Doubt("the step is in another file")
            node = self.parents[node]
        return node

    def scope(self, node: ast.AST) -> ast.AST:
        if node not in self._scopes:
            up = self.parents.get(node)
            while up is not None and not isinstance(up, SCOPES):
                up = self.parents.get(up)
            self._scopes[node] = up or self.source.tree
        return self._scopes[node]

    def place(self, statement: ast.stmt) -> tuple[list[ast.stmt], int]:
        """Its block, and its position there."""
        if statement not in self.parents:
            raise Doubt("the step is in another file")
        if statement not in self._places:
            for block in blocks_of(self.parents[statement]):
                self._places.update({each: (block, at) for at, each in enumerate(block)})
        return self._places[statement]

    def block(self, statement: ast.stmt) -> list[ast.stmt]:
        return self.place(statement)[0]

    def are_siblings(self, one: ast.stmt, other: ast.stmt) -> bool:
        return self.block(one) is self.block(other)

    def loops_around(self, statement: ast.stmt) -> list[ast.stmt]:
        """In its scope, the innermost first."""
        around = self.enclosing(statement)
        return [up for up in around if isinstance(up, LOOPS) and up is not statement]

    def enclosing(self, statement: ast.stmt) -> Iterator[ast.stmt]:
        """The statement, then each compound statement around it in its scope."""
        yield statement
        for up in self.ancestors(statement):
            if isinstance(up, SCOPES):
                return
            if isinstance(up, ast.stmt):
                yield up

    def following(self, statement: ast.stmt) -> Iterator[ast.stmt]:
        block, position = self.place(statement)
        return (block[at] for at in range(position + 1, len(block)))

    def preceding(self, statement: ast.stmt) -> Iterator[ast.stmt]:
        """The statements that have surely run before it in its scope, the nearest first."""
        for level in self.enclosing(statement):
            block, position = self.place(level)
            yield from (block[at] for at in reversed(range(position)))

    def dominates(self, first: ast.stmt, second: ast.stmt) -> bool:
        if end(first) > start(second):
            return False
        parent = self.parents.get(first)
        beside = next((up for up in self.enclosing(second) if self.parents[up] is parent), None)
        return beside is not None and self.block(beside) is self.block(first)

    def between(self, first: ast.stmt, last: ast.stmt) -> list[ast.stmt]:
        """The statements after `first` in its block, and in theirs, that start before `last`."""
        found = []
        for statement in flattened(self.following(first)):
            if start(statement) >= start(last):
                break
            found.append(statement)
        return found

    def line(self, number: int) -> str:
        """A line as the tree numbers them."""
        span = self.source.span(ast.Pass(lineno=number, col_offset=0))
        return self.source.line_text(span.cell, span.line)

    def text(self, node: ast.expr | ast.stmt) -> str:
        if not hasattr(node, "lineno"):  # the `"a"` that stands for `df.a`
            return json.dumps(getattr(node, "value", ""), ensure_ascii=False)
        cell, first, column, last, end_column = self.source.span(node)
        lines = [self.source.line_text(cell, line) for line in range(first, last + 1)]
        lines[-1] = lines[-1][: end_column - 1]
        return "\n".join(lines)[column - 1 :]

    def quote(self, node: ast.expr | ast.stmt, replacements: Replacements | None = None) -> str:
        """The user's text of a node, with other code in place of those parts that lie in it."""
        if replacements and isinstance(node, ast.expr) and node in replacements:
            return replacements[node]
        text = self.text(node)
        if self._render is None:
            return text
        inside = {part: code for part, code in (replacements or {}).items() if holds(node, part)}
        return self._render(text, node, inside)

    @cached_property
    def has_lambdas(self) -> bool:
        return any("lambda" in cell.text for cell in self.source.cells.values())

    @cached_property
    def is_marimo(self) -> bool:
        return not self.source.is_notebook and "marimo.App(" in self.source.cells[None].text

    @cached_property
    def lists_variables(self) -> bool:
        """`"df" in globals()` and `globals()["df"]` name the variable, so those are followed."""

        def is_named(call: ast.Call) -> bool:
            up = self.parents[call]
            return isinstance(getattr(up, "slice", getattr(up, "left", None)), ast.Constant)

        calls = (call for name in _BY_NAME[:3] for call in self.calls_by_name.get(name, ()))
        return not all(call.args or is_named(call) for call in calls)

    @cached_property
    def unread_words(self) -> set[str]:
        """The words in magics, skipped statements and code in strings: each may be a variable."""
        words: set[str] = set()
        if any(name in self.mentions for name in _BY_NAME):  # `globals()["X_scaled"]`
            words.update(word for text in self.strings for word in re.findall(r"\w+", text))
        for call in (*self.calls_by_name.get("query", ()), *self.calls_by_name.get("eval", ())):
            words.update(re.findall(r"@(\w+)", self.text(call)))  # `df.query("age < @limit")`
        for cell in self.source.cells.values():
            if "%" in cell.text or "!" in cell.text:
                for code in re.findall(_MAGIC, cell.text):
                    words.update(re.findall(r"\w+", code))
        for problem in self.source.problems:
            if problem.line is not None and problem.message.startswith("skipped"):
                lines = re.match(r"skipped lines \d+-(\d+)", problem.message)
                for line in range(problem.line, int(lines[1] if lines else problem.line) + 1):
                    words.update(re.findall(r"\w+", self.source.line_text(problem.cell, line)))
        return words


def remembered(question: _Question) -> _Question:
    """For a function of a program and hashable arguments. Planning stays linear by this."""

    @wraps(question)
    def answer(program: Program, *arguments: object) -> object:
        key = question, *arguments
        found = program.facts.get(key, _UNASKED)
        if found is _UNASKED:
            found = program.facts[key] = question(program, *arguments)
        return found

    return cast(_Question, answer)


@cache
def _children_of(fields: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(field for field in fields if field not in _NO_CHILDREN)


def _declared_by(node: ast.AST) -> list[str]:
    match node:
        case ast.alias():
            return [(node.asname or node.name).partition(".")[0]]
        case ast.arg():
            return [node.arg]
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return [node.name]
        case ast.Global() | ast.Nonlocal():
            return node.names
        case ast.ExceptHandler(name=str(name)):
            return [name]
    return []
