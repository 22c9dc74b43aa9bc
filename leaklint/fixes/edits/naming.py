"""New variables and imports, which must not clash with the user's names."""

import ast
import builtins
import keyword
import re

from leaklint.fixes.change import Change, require
from leaklint.fixes.code.imports import imports_of, is_imported_by
from leaklint.fixes.code.program import Program, remembered
from leaklint.fixes.code.syntax import FUNCTIONS, is_stored, start, within
from leaklint.fixes.code.variables import owning_scope


def fresh_name(program: Program, change: Change, *words: str) -> str:
    base = re.sub(r"[^0-9A-Za-z]+", "_", "_".join(words)).strip("_")
    base = base if base.isidentifier() else f"value_{base}".rstrip("_")
    name, number = base, program.reserved.get(base, 1)
    while _is_taken(program, name) or name in change.new_names or name in program.reserved:
        number += 1
        name = f"{base}_{number}"
    change.new_names.add(name)
    return name


def reserve_names(program: Program, change: Change) -> None:
    """For a change that is accepted, so that those made along with it choose other names."""
    for name in change.new_names:
        program.reserved.setdefault(name, 1)
        base, _, number = name.rpartition("_")
        if number.isdigit() and base in program.reserved:
            program.reserved[base] = max(program.reserved[base], int(number))


def _is_taken(program: Program, name: str) -> bool:
    is_used = name in program.mentions or name in program.declared or name in program.unread_words
    return is_used or keyword.iskeyword(name) or hasattr(builtins, name)


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def imported(program: Program, change: Change, qualified: str, user: ast.stmt) -> str:
    """A name for `qualified` that `user` can use, with an import if it takes one."""
    module, _, plain = qualified.rpartition(".")
    for alias in _names_for(program, module) if "." not in module else ():  # `pd.Index`
        if is_imported_by(program, alias, user):
            return f"{alias}.{plain}"
    names = _names_for(program, qualified)
    if known := next((name for name in names if is_imported_by(program, name, user)), None):
        return known
    name = names[0] if names else plain
    while name not in names and _is_taken(program, name):
        name = f"{module.partition('.')[0]}_{name}"
    code = f"from {module} import {plain}" + (f" as {name}" if name != plain else "")
    owner = owning_scope(program, name, program.scope(user))
    if isinstance(owner, FUNCTIONS):  # it imports the name further down, which hides a global one
        place = code, next(one for one in owner.body if not _is_docstring(one)), False
    else:
        place = code, *_place_for_import(program, module, user)
    earlier = change.imports.setdefault(name, place)
    require(earlier[0] == code, "two imports would take one name")
    change.imports[name] = min(earlier, place, key=lambda one: start(one[1]))
    return name


@remembered
def _names_for(program: Program, qualified: str) -> list[str]:
    """The names that the file imports it as, and binds to nothing else."""
    return [
        name
        for name, declarations in program.declared.items()
        if [source for source, _ in imports_of(program, name)] == [qualified] * len(declarations)
        and not any(map(is_stored, program.mentions.get(name, ())))
    ]


@remembered
def _top_imports(program: Program) -> list[ast.stmt]:
    return [
        statement
        for statement in program.source.tree.body
        if isinstance(statement, ast.Import | ast.ImportFrom)
        and program.line(statement.lineno).startswith(("import", "from"))
        and ";" not in program.line(statement.end_lineno or statement.lineno)
    ]


def _place_for_import(program: Program, module: str, user: ast.stmt) -> tuple[ast.stmt, bool]:
    """It joins the imports above `user`: those of its own package, and in order, where it can."""
    imports = within(_top_imports(program), (0, 0), start(user))
    package = module.partition(".")[0]
    kin = [s for s in imports if (getattr(s, "module", "") or "").partition(".")[0] == package]
    earlier = [s for s in kin if getattr(s, "module", "") <= module]
    if kin and not earlier:
        return kin[0], False
    if imports:
        return (earlier or imports)[-1], True
    body = program.source.tree.body
    return next(s for s in body if not _is_docstring(s) and not isinstance(s, ast.Pass)), False


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
