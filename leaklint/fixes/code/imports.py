"""What a name is imported as, and where that import can be seen."""

import ast

from leaklint.fixes.code.program import Program, remembered
from leaklint.fixes.code.syntax import end, name_of, root, start

_WRAPPERS = frozenset({"list", "abs", "float"})


@remembered
def imports_of(program: Program, name: str) -> list[tuple[str, ast.stmt]]:
    """The qualified names that `name` is imported as, each with its statement."""
    found = []
    for alias in program.declared.get(name, ()):
        if isinstance(alias, ast.alias):
            statement = program.statement(alias)
            module = getattr(statement, "module", None)
            found.append((f"{module}.{alias.name}" if module else alias.name, statement))
    return found


@remembered
def packages(program: Program) -> set[str]:
    """Every package that the file imports."""
    imports = (source for name in program.declared for source, _ in imports_of(program, name))
    return {source.partition(".")[0] for source in imports}


def package_of(program: Program, call: ast.Call) -> str:
    """The package that a call's first name is imported from, if it is."""
    name = name_of(root(call))
    return next((source.partition(".")[0] for source, _ in imports_of(program, name)), "")


def is_imported_by(program: Program, name: str, user: ast.stmt) -> bool:
    found = [statement for _, statement in imports_of(program, name)]
    # An import within the user's function hides the global one, even from the lines above it.
    own = [one for one in found if program.scope(one) is program.scope(user)]
    return any(_reaches(program, statement, user) for statement in own or found)


def _reaches(program: Program, statement: ast.stmt, user: ast.stmt) -> bool:
    is_global = program.parents[statement] is program.source.tree
    return program.dominates(statement, user) or (is_global and end(statement) <= start(user))


def is_library_function(program: Program, call: ast.Call) -> bool:
    """Of NumPy, pandas or SciPy, or a builtin that only converts."""
    match call.func:
        case ast.Name(id=name) if name in _WRAPPERS:
            return True
        case ast.Name(id=name) | ast.Attribute(value=ast.Name(id=name)):
            found = {source.partition(".")[0] for source, _ in imports_of(program, name)}
            return name in ("np", "pd") or bool(found & {"numpy", "pandas", "scipy"})
    return False
