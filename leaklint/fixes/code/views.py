"""Arrays that may be views of one another."""

import ast

from leaklint.fixes.code.program import Program
from leaklint.fixes.code.showing import is_look
from leaklint.fixes.code.syntax import (
    FITTING,
    assigned_value,
    called,
    end,
    name_of,
    root,
    start,
    within,
)
from leaklint.fixes.code.variables import definition, readers, variable


def shares_memory(program: Program, name: str, statement: ast.stmt) -> bool:
    """Whether a write into an array may show in a slice of it, or in what it was taken from."""
    given = definition(program, name, statement)
    if given is None:
        return True
    earlier = within(variable(program, name, statement).names, end(given), start(statement))
    for mention in earlier:
        user = program.statement(mention)
        is_own = {name_of(root(one)) for one in getattr(user, "targets", ())} == {name}
        is_fitted = called(getattr(user, "value", None)) in FITTING
        if not (is_own or is_fitted or is_look(user)):
            return True
    source = root(assigned_value(given, name))
    if source is None or source.id in program.declared:
        return False
    if source.id == name:
        return shares_memory(program, name, given)
    later = readers(program, source.id, statement)
    return not all(is_look(program.statement(one)) for one in later)
