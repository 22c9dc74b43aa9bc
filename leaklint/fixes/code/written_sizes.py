"""Sizes and positions that are written into the code, and so do not follow a table that changes."""

import ast

from leaklint.fixes.code.columns import loop_over
from leaklint.fixes.code.program import Program, remembered
from leaklint.fixes.code.syntax import argument, arguments, called, receiver
from leaklint.fixes.code.variables import value_of

_SIZING = frozenset(
    """range arange zeros ones full empty linspace rand randn random randint choice permutation
    normal uniform repeat tile eye""".split()  # noqa: SIM905
)
_WRAPPING = frozenset({"DataFrame", "Series", "array", "asarray", "list", "tuple", "enumerate"})
_TAKING_ROWS = ("head", "tail", "sample")
_FEW_ROWS = 20


def written_number(program: Program, node: ast.expr | None) -> int:
    """The largest whole number that it is, or lists. 0 if there is none."""
    match value_of(program, node) if node else None:
        case ast.Constant(value=int(number)):
            return number
        case ast.UnaryOp(operand=inner):
            number = written_number(program, inner)
            return number if number > 1 else 0  # `-1` is the last, or the rest
        case ast.Tuple(elts=parts) | ast.List(elts=parts):
            return max((written_number(program, part) for part in parts), default=0)
        case ast.BinOp(left=left, right=right):
            sides = written_number(program, left), written_number(program, right)
            return max(sides) if all(sides) else 0
    return 0


@remembered
def written_size(program: Program, node: ast.expr) -> int:
    """The length of `np.zeros(75)`, `[1] * 75` or a literal list. 0 if the code gives none."""
    match value_of(program, node):
        case ast.List(elts=parts) | ast.Tuple(elts=parts):
            is_literal = all(isinstance(part, ast.Constant) for part in parts)
            return len(parts) if is_literal else max(written_size(program, p) for p in parts)
        case ast.BinOp(left=ast.List(), op=ast.Mult(), right=count):
            return written_number(program, count)
        case ast.BinOp(left=left, right=right):
            return max(written_size(program, left), written_size(program, right))
        case ast.ListComp(generators=[first, *_]):
            return written_size(program, first.iter)
        case ast.Dict(values=values):
            return max((written_size(program, value) for value in values), default=0)
        case ast.Call() as call if called(call) in _SIZING:
            return max((written_number(program, given) for given in arguments(call)), default=0)
        case ast.Call() as call if called(call) in _WRAPPING and arguments(call):
            return written_size(program, arguments(call)[0])
        case ast.Call() as call if called(call) in ("reshape", "astype", "copy"):
            return written_size(program, receiver(call) or ast.Constant(0))
    return 0


def written_position(program: Program, key: ast.expr) -> int:
    """The furthest position that an index needs. A slice's end needs none."""
    if isinstance(key, ast.Slice):
        return written_number(program, key.lower)
    counted = 0
    if isinstance(key, ast.Name):
        loop = loop_over(program, key)
        clauses = (c for up in program.ancestors(key) for c in getattr(up, "generators", ()))
        sources = [c.iter for c in clauses if key.id in program.ids_in(c.target)]
        counted = max(
            (written_size(program, each) for each in (*sources, *([loop.iter] if loop else ()))),
            default=0,
        )
    return max(counted, written_number(program, key), written_size(program, key))


def has_few_rows(program: Program, made: ast.stmt) -> bool:
    """Whether it takes a handful of rows, as `df = df.head(6)` does."""
    calls = (call for call in program.calls_in(made) if called(call) in _TAKING_ROWS)
    return any(0 < written_number(program, argument(call, 0, "n")) < _FEW_ROWS for call in calls)
