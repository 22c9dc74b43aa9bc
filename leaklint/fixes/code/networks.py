"""Whether a neural network takes as many inputs as its table has columns."""

import ast

from leaklint.fixes.code.program import Program, remembered
from leaklint.fixes.code.syntax import (
    FUNCTIONS,
    argument,
    arguments,
    called,
    keyword,
    parameters_given,
)
from leaklint.fixes.code.variables import value_of, variable


@remembered
def has_network_of_set_width(program: Program) -> bool:
    """Any first layer whose width is not shown to come from a table, as `X.shape[1]` does."""
    widths = [
        argument(call, 0, "in_features") for call in program.calls_by_name.get("Linear", ())[:1]
    ]
    for name, calls in program.calls_by_name.items():
        for call in calls if name[:1].isupper() and name != "Embedding" else ():
            widths += keyword(call, "input_dim"), keyword(call, "input_shape")
            widths += [argument(call, 0, "shape")] if name in ("Input", "InputLayer") else []
    return not all(_is_measured(program, width) for width in widths if width)


@remembered
def _is_measured(program: Program, node: ast.expr) -> bool:
    program.facts[_is_measured.__wrapped__, node] = False  # type: ignore[attr-defined]  # it may recur
    match node:
        case ast.Constant(value=None | 1) | ast.Attribute(attr="shape" | "n_features_in_"):
            return True
        case ast.Tuple(elts=parts) | ast.List(elts=parts):
            return all(_is_measured(program, part) for part in parts)
        case ast.Subscript(value=inner):
            return _is_measured(program, inner)
        case ast.BinOp(left=left, right=right):
            return _is_measured(program, left) or _is_measured(program, right)
        case ast.Name():
            sources = _sources(program, node)
            return bool(sources) and all(one and _is_measured(program, one) for one in sources)
    return called(node) in ("len", "size")


def _sources(program: Program, name: ast.Name) -> list[ast.expr | None]:
    """What it is assigned, or what each call passes for it."""
    if (value := value_of(program, name)) is not name:
        return [value]
    if stores := variable(program, name.id, name).stores.names:
        return [getattr(program.statement(store), "value", None) for store in stores]
    helper = program.scope(name)
    if not isinstance(helper, FUNCTIONS):
        return []
    callee = (
        getattr(program.scope(helper), "name", "") if helper.name == "__init__" else helper.name
    )
    return [
        next((a for a in arguments(call) if parameters_given(helper, call, a) == [name.id]), None)
        for call in program.calls_by_name.get(callee, ())
        if called(getattr(call.func, "value", None)) != "super"
    ]
