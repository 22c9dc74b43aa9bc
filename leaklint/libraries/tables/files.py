"""Where rows come from: files, bundled data sets and plots."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING

from leaklint.domain.amounts import add, loop_of
from leaklint.domain.basis import Provenance
from leaklint.domain.marks import MarkKind
from leaklint.domain.steps import Trait
from leaklint.domain.symbols import Thing, Value
from leaklint.domain.tables import Form, Retains, Table, whole_table
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.cutting import pick_rows, some_of
from leaklint.flow.data.deriving import note_time_order
from leaklint.flow.data.unseen import unseen_call
from leaklint.flow.guesses.sides import guess_side_of_file, side_of_file
from leaklint.flow.python.iteration import Range
from leaklint.flow.text import hint_of
from leaklint.flow.values import (
    Mapping,
    Seq,
    Slice,
    Unknown,
    constants_in,
    symbol_of,
)
from leaklint.libraries.handlers import FunctionHandler, named
from leaklint.libraries.tables.categories import with_type
from leaklint.libraries.tables.datasets import Dataset
from leaklint.libraries.tables.storage import (
    PARTS,
    PATH_NAMES,
    load,
    may_be_prepared,
    source_key,
    stored,
)

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

_PICKS_ROWS = ("filters", "params", "where", "start", "stop")
_SKIPS = ("skiprows", "skip_header", "skip_rows", "skip_rows_after_header")
_COUNTS = ("nrows", "n_rows", "max_rows")
PLOTTING = frozenset({"matplotlib", "seaborn", "plotly", "pylab", "bokeh", "altair", "missingno"})


def read_table(call: Call) -> Value:
    m, path, part = call.m, call.arg(0, *PATH_NAMES), call.arg(None, *PARTS)
    if isinstance(part, Seq) or call.kwargs.get("sheet_name", 0) is None:
        # A dict of tables.
        return unseen_call(call)
    given = path if type(path) is Table and not path.is_row else stored(call, path, part)
    written = peek(m, given)
    if written is not None and written.rows:
        table = written.uncertain(Retains.LISTED).shaped(Form.FRAME)
        if _options(call):
            table = some_of(m, table, call.site)
    else:
        table = _from_outside(call, path, part)
    table = pick_rows(m, table, _span(call) or Slice(), call.site)
    if names := constants_in(call.arg(None, "usecols", "columns")):
        table = table.select(names) if isinstance(names[0], str) else table
    if isinstance(types := call.arg(None, "dtype", "schema_overrides"), Mapping):
        table = with_type(call, table, types)
    index = call.arg(None, "index_col")
    if index is not None and index is not False and call.arg(None, "parse_dates"):
        note_time_order(m, table)
    return table.drop([index]) if isinstance(index, str) else table


def _from_outside(call: Call, path: Value, part: Value) -> Table:
    m = call.m
    source = source_key(call, path) if path is not None else object()
    origin = m.origin((source, part or 0, _options(call)))
    guess_side_of_file(m, origin, part if isinstance(part, str) and side_of_file(part) else path)
    origin.provenance = origin.provenance or Provenance(call.site, "", hint_of(path))
    table = whole_table(origin)
    if m.notes.setdefault(origin, table) is not table:
        table = table.plus(m.new_mark(MarkKind.REREAD, call.site))
    elif may_be_prepared(call, path):
        table = table.plus(m.mark(MarkKind.UNSEEN, call.site))
    return table


def _options(call: Call) -> tuple[Hashable, ...]:
    """Those that pick rows in a way that is not followed. Other values give another table."""
    names = _PICKS_ROWS if _span(call) else (*_PICKS_ROWS, *_SKIPS, *_COUNTS)
    return tuple(symbol_of(v) for name in names if (v := call.arg(None, name)) is not None)


def _span(call: Call) -> Slice | None:
    """The rows that `nrows` and its kin leave. None if they cannot be told."""
    skipped, count = call.arg(None, *_SKIPS), call.arg(None, *_COUNTS)
    if isinstance(skipped, Range) and skipped.start in (0, 1) and skipped.step is None:
        skipped = skipped.stop - skipped.start if type(skipped.stop) is int else skipped
    if isinstance(skipped, Thing):
        return None
    if count is not None:
        return Slice(skipped, add(skipped, count) if skipped else count)
    footer = call.arg(None, "skipfooter", "skip_footer")
    return Slice(skipped, -footer if type(footer) is int and footer else None)


def _read_array(call: Call) -> Value:
    path = call.arg(0, *PATH_NAMES)
    if loop_of(path) or not hint_of(path).endswith((".npy", ".csv", ".txt", ".data", ".dat")):
        return load(call)
    table = read_table(call)
    return table.shaped(Form.ARRAY) if isinstance(table, Table) else table


def bundled_data(call: Call, name: str) -> Value:
    """`load_*`, `fetch_*` and `make_*` of a library's `datasets` module."""
    arguments = tuple(symbol_of(call.kwargs.get(key)) for key in ("subset", "name", "data_id"))
    key = (name, arguments, *map(symbol_of, call.args))
    origin = call.m.origin(object() if name.startswith("make_") else key)
    origin.provenance = origin.provenance or Provenance(call.site, "", name)
    if (subset := call.arg(None, "subset")) in ("train", "test"):
        origin.show_role("train" if subset == "train" else "test")
    if name.startswith("make_"):
        call.m.ledger.timeline.made_up.add(origin)
    whole = whole_table(origin)
    features = whole.drop(["target"]).shaped(
        Form.FRAME if call.arg(None, "as_frame") else Form.ARRAY
    )
    labels = whole.select(["target"]).shaped(Form.SERIES)
    if call.arg(None, "return_X_y") is True or name.startswith("make_"):
        is_pair = not name.endswith(("matrix", "_signal")) and not call.arg(None, "coef")
        return Seq([features, labels], is_tuple=True) if is_pair else Unknown()
    return Dataset(Seq([features, labels], is_tuple=True), whole)


def note_plotted(m: Machine, values: Iterable[Value]) -> None:
    for value in values:
        if table := peek(m, value):
            for step in m.ledger.steps_in(table.steps):
                step.traits.add(Trait.PLOTTED)


FUNCTIONS: dict[str, FunctionHandler] = {
    **named("read_csv read_table read_excel read_parquet read_feather", read_table, "pandas"),
    **named("read_json read_sql read_sql_query read_hdf read_fwf read_stata", read_table, "pandas"),
    **named("read_sas read_spss read_orc scan_csv scan_parquet read_ipc", read_table, "pandas"),
    **named("load loadtxt genfromtxt", _read_array, "numpy"),
    **named("load_dataset", read_table, "seaborn"),
    **named("download", read_table, "yfinance"),
    # The catalogue's made-up tables stand in for files.
    **named("make_homes make_quotes", read_table, "leaklint"),
}
