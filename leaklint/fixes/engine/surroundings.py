"""What stands right around an altered expression: its user, and the values that it meets."""

import ast

from leaklint.fixes.code.program import Program
from leaklint.fixes.code.spreading import PRINTING
from leaklint.fixes.code.syntax import arguments, called, holds, receiver
from leaklint.fixes.code.variables import value_of


class Surroundings:
    def __init__(self, program: Program, reached: list[ast.expr]) -> None:
        self._program = program
        self._reached = set(reached)
        self._partners: dict[ast.expr, list[ast.expr]] = {}

    def user(self, node: ast.expr) -> ast.AST:
        up = self._program.parents[node]
        return self._program.parents[up] if isinstance(up, ast.keyword) else up

    def partners(self, node: ast.expr) -> list[ast.expr]:
        """The values that it is combined with, and that are not altered along with it."""
        if node not in self._partners:
            self._partners[node] = self._find_partners(node)
        return self._partners[node]

    def _find_partners(self, node: ast.expr) -> list[ast.expr]:
        program = self._program
        found: list[ast.expr] = []
        match up := self.user(node):
            case ast.Call() if called(up) not in PRINTING and not program.functions(called(up)):
                found = [*arguments(up), *filter(None, [receiver(up)])]
            case ast.BinOp(left=left, right=right) | ast.AugAssign(target=left, value=right):
                found = [left, right]
            case ast.Compare(left=left, comparators=rest):
                found = [left, *rest]
            case ast.List(elts=found) | ast.Tuple(elts=found) | ast.Dict(values=found):
                found = found if isinstance(self.user(up), ast.Call) else []
            case ast.Assign(targets=[ast.Subscript(value=table)]):
                found = [table]
            case ast.Subscript(value=table) if table is not node:
                found = [table]
            case ast.Subscript(ctx=ast.Store()):
                found = list(filter(None, [getattr(program.parents[up], "value", None)]))
        return [one for one in found if not holds(one, node) and not self.is_derived(one)]

    def is_derived(self, node: ast.expr, depth: int = 2) -> bool:
        program = self._program
        if not self._reached.isdisjoint(ast.walk(node)):
            return True
        for name in program.names_in(node):
            value = value_of(program, name)
            if depth and value is not name and self.is_derived(value, depth - 1):
                return True
        return False


def is_size(node: ast.expr) -> bool:
    is_shape = "shape" in (getattr(one, "attr", "") for one in (node, getattr(node, "value", None)))
    return is_shape or called(node) == "len"
