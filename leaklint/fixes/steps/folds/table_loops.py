"""`for table in (train, test):`, in which a frame is changed under another name."""

import ast

from leaklint.fixes.code.program import Program, remembered
from leaklint.fixes.code.syntax import assigned_name, name_of, start
from leaklint.fixes.code.variables import definition, readers


@remembered
def loops_listing(program: Program, table: ast.Name) -> list[ast.For] | None:
    """The loops over the list that holds this occurrence. None if the list has other uses."""
    listed = program.parents[table]
    if not isinstance(listed, ast.List | ast.Tuple) or not isinstance(listed.ctx, ast.Load):
        return None
    holder = program.statement(listed)
    uses: list[ast.expr] = [listed]
    if (name := assigned_name(holder)) and program.parents[listed] is holder:
        uses = [*readers(program, name, holder)]
    loops = [
        loop
        for use in uses
        if isinstance(loop := program.parents[use], ast.For) and name_of(loop.target)
        if use is listed or definition(program, name, loop) is holder
    ]
    return sorted(loops, key=start) if len(loops) == len(uses) else None
