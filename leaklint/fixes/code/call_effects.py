"""The row of the table of effects that holds for a call in the code."""

import ast

from leaklint.fixes.code.imports import is_library_function
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import argument, called, is_unpacking, keyword, receiver
from leaklint.libraries.effects import ABSENT, FUNCTIONS, METHODS, UNKNOWN, Effect, signature_of

TRANSFORMS = frozenset({"transform", "fit_transform", "texts_to_sequences", "texts_to_matrix"})
_PACKAGES = ("numpy", "pandas", "scipy", "sklearn")
_ONE_COLUMN = Effect(keeps_index=False, returns="array")


def effect_of(program: Program, call: ast.Call) -> tuple[ast.expr, Effect] | None:
    """The table that a call works on, and what it does to it. None if that is not known."""
    name = called(call)
    is_function = name == "pad_sequences" or is_library_function(program, call)
    table = argument(call, 0, "data", "sequences") if is_function else receiver(call)
    effect = (FUNCTIONS if is_function else METHODS).get(name)
    if table is None or effect is None or is_unpacking(call) or program.functions(name):
        return None
    keys = [f"{package}.{name}" for package in _PACKAGES] if is_function else [name]
    keywords = [word.arg or "" for word in call.keywords]
    if not all(known.knows(keywords) for key in keys if (known := signature_of(key))):
        return None
    if name == "reshape" and ast.unparse(ast.Tuple(call.args)).strip("(,)") == "-1, 1":
        return table, _ONE_COLUMN

    def value(position: int | None, parameter: str) -> object:
        given = (
            keyword(call, parameter) if position is None else argument(call, position, parameter)
        )
        return ABSENT if given is None else given.value if type(given) is ast.Constant else UNKNOWN

    return table, effect.given(value)
