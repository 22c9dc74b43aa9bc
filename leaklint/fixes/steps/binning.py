"""`qcut`, and `cut` into a number of bins: the edges that they learn, applied to other rows."""

import ast

from leaklint.domain.steps import Kind, Step
from leaklint.fixes.change import require
from leaklint.fixes.code.columns import columns_picked
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import argument, called, keyword, receiver, root
from leaklint.fixes.code.variables import value_of
from leaklint.fixes.steps import learning

_OF_EDGES = ("q", "bins", "duplicates")
_NULLABLE = frozenset({"Int8", "Int16", "Int32", "Int64", "numpy_nullable", "pyarrow"})
_OF_LABELS = ("labels", "precision")


def is_binning(step: Step) -> bool:
    return step.kind is Kind.BINS and called(step.site.node) in ("qcut", "cut")


def _plain_call(program: Program, step: Step) -> ast.Call:
    call = learning.call_of(step)
    is_plain = len(call.args) in (1, 2) and receiver(call) is not None
    is_plain &= all(one.arg in (*_OF_EDGES, *_OF_LABELS) for one in call.keywords)
    require(is_plain, "the bins are not made in a plain way")
    # Without labels, the first interval of `cut` would get another name.
    require(called(call) == "qcut" or keyword(call, "labels"), "the bins have no labels")
    is_nullable = "convert_dtypes" in program.calls_by_name or not _NULLABLE.isdisjoint(
        program.strings
    )
    require(not is_nullable, "a column of nullable whole numbers refuses an edge between them")
    table = learning.table_in(program, call.args[0])
    is_column = program.parents[table] is call.args[0] and not isinstance(call.args[0], ast.Call)
    require(is_column, "the bins are not those of one column")
    return call


def edges_code(program: Program, step: Step, narrowed: dict[ast.expr, str] | None = None) -> str:
    call = _plain_call(program, step)
    given = [program.quote(one, narrowed) for one in call.args]
    given += (f"{k.arg}={program.quote(k.value)}" for k in call.keywords if k.arg in _OF_EDGES)
    return f"{program.quote(call.func)}({', '.join(given)}, retbins=True)[1]"


def binned_code(program: Program, step: Step, edges: str) -> str:
    """A value beyond the edges falls into the outermost bin, and does not become a gap."""
    call = _plain_call(program, step)
    given = [f"{program.quote(call.args[0])}.clip({edges}[0], {edges}[-1])", edges]
    given += (f"{k.arg}={program.quote(k.value)}" for k in call.keywords if k.arg in _OF_LABELS)
    pandas = program.quote(learning.subject_of(call))
    return f"{pandas}.cut({', '.join(given)}, include_lowest=True)"


def require_shared_bins(program: Program, data: ast.expr) -> None:
    """Intervals that each table makes for itself are categories that the other has not seen."""
    columns = columns_picked(program, learning.table_in(program, data))
    for call in (*program.calls_by_name.get("qcut", ()), *program.calls_by_name.get("cut", ())):
        count = value_of(program, argument(call, 1, "bins") or call)
        is_own = called(call) == "qcut" or isinstance(count, ast.Constant)
        target = next(iter(getattr(program.statement(call), "targets", ())), None)
        if is_own and not keyword(call, "labels") and isinstance(target, ast.Subscript):
            table = root(target)
            written = table and columns_picked(program, table)
            is_apart = written and columns and written.isdisjoint(columns)
            require(is_apart, "each table has bins of its own")
