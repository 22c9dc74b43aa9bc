"""Statistics over nearby rows, and arrays of sliding windows."""

from __future__ import annotations

import ast
from math import inf
from typing import TYPE_CHECKING

from leaklint.domain.amounts import scale
from leaklint.domain.derivation import Motion, Offset
from leaklint.domain.reach import lead_over, plus
from leaklint.domain.site import Site
from leaklint.domain.symbols import Loop, Value
from leaklint.domain.tables import Table
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.deriving import computed, moved
from leaklint.flow.data.unseen import unseen_call
from leaklint.flow.data.windows import SEGMENTS
from leaklint.flow.values import External, Function, LibraryObject, Seq, Unknown
from leaklint.libraries.handlers import FunctionHandler, MethodHandler, named
from leaklint.libraries.series.shifts import count_in

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine


class Window(LibraryObject):
    """`rolling`, `expanding`, `ewm`: each row sees its neighbours, and nothing is kept."""

    def __init__(self, table: Table, opened: Call | None = None, kind: str = "") -> None:
        self.table = table.recomputed()
        self.opened, self.kind = opened, kind

    def attribute(self, m: Machine, name: str, site: Site) -> Value:
        return self.item(m, name, site)

    def item(self, m: Machine, key: Value, site: Site) -> Value:
        chosen = m.library.table_item(m, self.table, key, site)
        return Window(chosen, self.opened, self.kind) if isinstance(chosen, Table) else chosen

    def method(self, call: Call, name: str) -> Value:
        if self.opened is None or name == "count":
            return self.table.veiled()
        table = self.table
        if name in ("corr", "cov") and (other := peek(call.m, call.arg(0, "other"))):
            table = computed(call.m, table, call.site, other.derivation())
        is_placed = name != "apply" or _reads_whole_window(call.arg(0, "func"))
        return _rolled(self.opened, table, self.kind, is_placed=is_placed)

    def each(self, m: Machine, loop: Loop) -> Value:
        if self.opened is None or self.kind != "rolling":
            return super().each(m, loop)
        width = self.opened.arg(0, "window")
        return slid(self.opened, self.table, width, None, ends_at=0).per_row(loop)


def _reads_whole_window(function: Value) -> bool:
    """`lambda window: window[:-1].mean()` leaves the row's own value out, and so may a helper."""
    if not isinstance(function, Function):
        return isinstance(function, External)
    return not any(
        isinstance(node, ast.Subscript)
        or (isinstance(node, ast.Attribute) and node.attr in ("shift", "head"))
        or (isinstance(node, ast.Call) and getattr(node.func, "id", "len") not in _PLAIN_CALLS)
        for node in ast.walk(function.node)
    )


_PLAIN_CALLS = frozenset({"len", "sum", "min", "max", "abs", "range", "float"})


def _rolled(call: Call, table: Table, kind: str, *, is_placed: bool = True) -> Table:
    m, site = call.m, call.site
    if table.is_row or call.arg(None, "axis") in (1, "columns"):
        return table.veiled()
    is_by_time = kind == "rolling by"
    size = call.arg(int(is_by_time), "window", "window_size") if "rolling" in kind else None
    centred, closed = (
        call.arg(2 if size and not is_by_time else None, "center"),
        call.arg(None, "closed"),
    )
    if getattr(size, "maker", "").endswith("FixedForwardWindowIndexer"):
        return moved(m, table, site, Motion.ROLL, (0, inf), "forward window")
    # A span of time, such as "7D", is some number of rows.
    width = count_in(m.derived("rows", size) if isinstance(size, str) else size)
    if centred is True and width != 1:
        reach = _halves(width)
        return moved(m, table, site, Motion.SMOOTH, reach, "centred window", is_placed=is_placed)
    is_placed = is_placed and not centred and isinstance(closed, str | None) and not call.is_open
    last = -1 if closed in ("left", "neither") else 0
    first = -inf if width is None else plus(last + 1, width, -1)
    return moved(m, table, site, Motion.ROLL, (first, last), "window", is_placed=is_placed)


def _halves(width: Offset | None) -> tuple[Offset, Offset]:
    if isinstance(width, int):
        return -(width // 2), (width - 1) // 2
    return (-inf, inf) if width is None else (scale(width, -0.5), scale(width, 0.5))


def _opening(kind: str) -> MethodHandler:
    return lambda call, table: Window(table, call, kind)


def _at_once(kind: str) -> MethodHandler:
    """polars names the window and its statistic in one call: `rolling_mean(7)`."""
    return lambda call, table: _rolled(call, table.recomputed(), kind)


def slid(
    call: Call, table: Table, width: Value, stride: Value, *, ends_at: int | None = None
) -> Table:
    """One row for each window. It starts at the row's own, unless it `ends_at` an offset."""
    size = count_in(width.items[0] if isinstance(width, Seq) and width.items else width)
    step = 1 if stride is None else count_in(stride)
    if size is None or step is None or not table.holds_rows:
        return table.recomputed().veiled()
    overlaps = size != 1 and (step == 1 or lead_over(step, size) < 0)
    name = "overlapping windows" if overlaps else SEGMENTS
    if table.is_row:
        return moved(call.m, table.recomputed().veiled(), call.site, Motion.BATCH, (0, 0), name)
    span = (0, plus(size, -1)) if ends_at is None else (plus(ends_at + 1, size, -1), ends_at)
    motion = Motion.WINDOW if overlaps else Motion.BATCH
    return moved(call.m, table.recomputed(), call.site, motion, span, name, is_placed=step == 1)


def _sliding_view(call: Call) -> Value:
    table = call.table(0, "x", "arr_in")
    if table is None or call.arg(None, "axis") not in (None, 0):
        return table.recomputed().veiled() if table else Unknown()
    return slid(call, table, call.arg(1, "window_shape"), call.arg(None, "step"))


def _framed(call: Call) -> Value:
    table = call.table(0, "signal")
    width, stride = call.arg(1, "frame_length"), call.arg(2, "frame_step")
    return slid(call, table, width, stride) if table else Unknown()


def _strided(call: Call) -> Value:
    """Equal strides along the first two axes start a window at every row."""
    table, shape, strides = call.table(0, "x"), call.arg(1, "shape"), call.arg(2, "strides")
    if table and isinstance(shape, Seq) and isinstance(strides, Seq) and len(shape.items) > 1:
        written = [ast.dump(node) for node in getattr(call.node_of(2), "elts", ())[:2]]
        if len({*strides.items[:2]}) == 1 or len({*written}) == 1:
            return slid(call, table, shape.items[1], None)
    return unseen_call(call)


def _lag_matrix(call: Call) -> Value:
    table = call.table(0, "x")
    if table is None or call.arg(3, "original", default="ex") not in ("ex", "sep"):
        return unseen_call(call)
    lags = moved(call.m, table.recomputed(), call.site, Motion.SHIFT, (-inf, -1), "lags")
    return Seq([lags, table.copy()], is_tuple=True) if call.arg(3, "original") == "sep" else lags


def _unfold(call: Call, table: Table) -> Value:
    if call.arg(0, "dimension") != 0:
        return table.recomputed().veiled()
    return slid(call, table, call.arg(1, "size"), call.arg(2, "step"))


_STATISTICS = ("mean", "sum", "min", "max", "std", "var", "median", "quantile", "skew")

METHODS: dict[str, MethodHandler] = {
    **{kind: _opening(kind) for kind in ("rolling", "expanding", "ewm")},
    **{f"rolling_{name}": _at_once("rolling") for name in _STATISTICS},
    **{f"rolling_{name}_by": _at_once("rolling by") for name in _STATISTICS},
    **named("ewm_mean ewm_std ewm_var", _at_once("ewm")),
    "unfold": _unfold,
}

FUNCTIONS: dict[str, FunctionHandler] = {
    **named("numpy.sliding_window_view skimage.view_as_windows", _sliding_view),
    "numpy.as_strided": _strided,
    "numpy.frame": _framed,
    "statsmodels.lagmat": _lag_matrix,
}
