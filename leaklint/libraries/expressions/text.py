"""The small language of `query` and `eval`, in which a bare name is a column."""

from __future__ import annotations

import ast
from functools import reduce

from leaklint.domain.symbols import Value
from leaklint.domain.tables import Form, Table
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek
from leaklint.flow.python import access, operators
from leaklint.flow.values import Seq

_VARIABLE = "__variable_"
_LONGEST = 300


class _UnreadableError(Exception):
    pass


def run_text(call: Call, frame: Table, text: Value) -> tuple[str | None, Table] | None:
    """The column that it assigns to, if any, and its value. None for text that is not followed."""
    if not isinstance(text, str) or len(text) > _LONGEST or "\\" in text:
        return None
    # pandas gives `&` and `|` the low precedence of `and` and `or`.
    code = text.replace("@", _VARIABLE).replace("&", " and ").replace("|", " or ").strip()
    try:
        (statement,) = ast.parse(code).body
        if not isinstance(statement, ast.Expr | ast.Assign):
            return None
        result = peek(call.m, _value(call, frame, statement.value))
    except (SyntaxError, ValueError, MemoryError, _UnreadableError):
        return None
    target = getattr(statement.targets[0], "id", None) if type(statement) is ast.Assign else None
    return (target, result) if result else None


def _value(call: Call, frame: Table, node: ast.expr) -> Value:
    m, site = call.m, call.site

    def of(inner: ast.expr) -> Value:
        return _value(call, frame, inner)

    match node:
        case ast.Constant(value=str() | int() | float() as constant):
            return constant
        case ast.Name(id=name) if name.startswith(_VARIABLE):
            variable = ast.Name(name.removeprefix(_VARIABLE), ast.Load())
            return m.evaluate(ast.copy_location(variable, site.node))
        case ast.Name(id=name):
            return m.library.table_item(m, frame, name, site)
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return Seq([of(item) for item in items])
        case ast.Attribute(value=holder, attr=name):
            return access.attribute_of(m, of(holder), name, site)
        case ast.Call(func=ast.Attribute(value=holder, attr=name), args=args, keywords=[]):
            return m.call_method(call.passing(*map(of, args)), of(holder), name)
        case ast.BinOp(left=left, op=op, right=right):
            return operators.binary(m, op, of(left), of(right), site)
        case ast.UnaryOp(op=sign, operand=operand):
            sign = ast.Invert() if isinstance(sign, ast.Not) else sign
            return operators.unary(m, sign, of(operand), site)
        case ast.BoolOp(op=word, values=values):
            joint = ast.BitAnd() if isinstance(word, ast.And) else ast.BitOr()
            return reduce(lambda a, b: operators.binary(m, joint, a, b, site), map(of, values))
        case ast.Compare(left=left, ops=[test], comparators=[right]):
            return _compared(call, test, of(left), of(right))
    raise _UnreadableError


def _compared(call: Call, test: ast.cmpop, left: Value, right: Value) -> Value:
    m = call.m
    is_list = isinstance(right, Seq) or (type(right) is Table and right.form is Form.LIST)
    if not isinstance(test, ast.In | ast.NotIn) and not is_list:
        return operators.compare(m, test, left, right, call.site)
    among = m.call_method(call.passing(right), left, "isin")
    is_negated = isinstance(test, ast.NotIn | ast.NotEq)
    return operators.unary(m, ast.Invert(), among, call.site) if is_negated else among
