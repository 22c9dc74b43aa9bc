"""New variables and imports, which must not clash with the user's names."""

import ast
import builtins
import keyword
import re

from leaklint.fixes.change import Change, require
from leaklint.fixes.code.imports import imports_of, is_imported_by
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import end, start


def fresh_name(program: Program, change: Change, *words: str) -> str:
    base = re.sub(r"[^0-9A-Za-z]+", "_", "_".join(words)).strip("_")
    base = base if base.isidentifier() else f"value_{base}".rstrip("_")
    name, number = base, 1
    while _is_taken(program, name) or name in change.new_names:
        number += 1
        name = f"{base}_{number}"
    change.new_names.add(name)
    return name


def _is_taken(program: Program, name: str) -> bool:
    is_used = name in program.mentions or name in program.declared or name in program.unread_words
    return is_used or keyword.iskeyword(name) or hasattr(builtins, name)


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def imported(program: Program, change: Change, qualified: str, user: ast.stmt) -> str:
    """A name for `qualified` that `user` can use, with an import if it takes one."""
    module, _, name = qualified.rpartition(".")
    known = {source for source, _ in imports_of(program, name)}
    is_rebound = any(not isinstance(n.ctx, ast.Load) for n in program.mentions.get(name, ()))
    is_defined = any(not isinstance(n, ast.alias) for n in program.declared.get(name, ()))
    if known == {qualified} and not is_rebound and not is_defined:
        if is_imported_by(program, name, user):
            return name
    elif _is_taken(program, name):
        name = fresh_name(program, change, module.partition(".")[0], name)
    alias = "" if qualified.endswith(f".{name}") else f" as {name}"
    add_import(program, change, f"from {module} import {qualified.rpartition('.')[2]}{alias}", user)
    return name


def add_import(program: Program, change: Change, code: str, user: ast.stmt) -> None:
    """It joins the imports above `user`: those of its own package, and in order, where it can."""
    if any(code in lines for lines in (*change.before.values(), *change.after.values())):
        return
    body = program.source.tree.body
    imports = [
        statement
        for statement in body
        if isinstance(statement, ast.Import | ast.ImportFrom)
        and end(statement) <= start(user)
        and program.line(statement.lineno).startswith(("import", "from"))
        and ";" not in program.line(statement.end_lineno or statement.lineno)
    ]
    module = code.split()[1]
    package = module.partition(".")[0]
    kin = [s for s in imports if (getattr(s, "module", "") or "").partition(".")[0] == package]
    earlier = [s for s in kin if getattr(s, "module", "") <= module]
    if kin and not earlier:
        change.insert_before(kin[0], code)
    elif imports:
        change.insert_after((earlier or imports)[-1], code)
    else:
        top = next((s for s in body if not _is_docstring(s) and not isinstance(s, ast.Pass)), None)
        require(top is not None and start(top) <= start(user), "there is no place for an import")
        assert top is not None
        change.before.setdefault(top, []).insert(0, code)


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
