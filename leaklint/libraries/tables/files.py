"""Where rows come from and go to: files, bundled data sets and plots."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING

from leaklint.domain.amounts import add, loop_of
from leaklint.domain.basis import Provenance
from leaklint.domain.marks import MarkKind
from leaklint.domain.record import UNKNOWN_FOLDER, Write
from leaklint.domain.steps import Trait
from leaklint.domain.symbols import Thing, Value
from leaklint.domain.tables import Form, Retains, Table, whole_table
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.combining import stack
from leaklint.flow.data.cutting import pick_rows, some_of
from leaklint.flow.data.deriving import note_time_order
from leaklint.flow.data.unseen import unseen_call
from leaklint.flow.guesses.sides import guess_side_of_file, side_of_file
from leaklint.flow.python.iteration import Range
from leaklint.flow.text import hint_of, path_of
from leaklint.flow.values import (
    LibraryObject,
    Mapping,
    Seq,
    Slice,
    Unknown,
    constants_in,
    symbol_of,
)
from leaklint.libraries.handlers import FunctionHandler, named
from leaklint.libraries.locations import note_settings
from leaklint.libraries.tables.categories import with_type
from leaklint.libraries.tables.column_names import select_columns
from leaklint.libraries.tables.datasets import Dataset

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

_PATH_NAMES = (
    "filepath_or_buffer",
    "path_or_buf",
    "path",
    "io",
    "file",
    "fname",
    "filename",
    "source",
)
_PARTS = ("sheet_name", "sheetname", "sheet_id", "table_name", "key")
_PICKS_ROWS = ("filters", "params", "where", "start", "stop")
_SKIPS = ("skiprows", "skip_header", "skip_rows", "skip_rows_after_header")
_COUNTS = ("nrows", "n_rows", "max_rows")
PLOTTING = frozenset({"matplotlib", "seaborn", "plotly", "pylab", "bokeh", "altair", "missingno"})


def file_key(m: Machine, path: Value) -> Hashable:
    opened = _opened(m, path)
    if isinstance(opened, str):
        return tuple(part for part in opened.split("/") if part not in ("", "."))
    return symbol_of(opened)


def read_table(call: Call) -> Value:
    m, path, part = call.m, call.arg(0, *_PATH_NAMES), call.arg(None, *_PARTS)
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
    origin = m.origin(
        (file_key(m, path) if path is not None else object(), part or 0, _options(call))
    )
    guess_side_of_file(m, origin, part if isinstance(part, str) and side_of_file(part) else path)
    origin.provenance = origin.provenance or Provenance(call.site, "", hint_of(path))
    table = whole_table(origin)
    if m.notes.setdefault(origin, table) is not table:
        table = table.plus(m.new_mark(MarkKind.REREAD, call.site))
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
    path = call.arg(0, *_PATH_NAMES)
    if loop_of(path) or not hint_of(path).endswith((".npy", ".csv", ".txt", ".data", ".dat")):
        return _load(call)
    table = read_table(call)
    return table.shaped(Form.ARRAY) if isinstance(table, Table) else table


def _load(call: Call) -> Value:
    m, path = call.m, call.arg(0, *_PATH_NAMES)
    written = stored(call, path)
    if isinstance(stream := m.notes.get(("stream", file_key(m, path))), Seq) and stream.items[1:]:
        # Each `load` from one handle gives the next of the things that were dumped.
        left = m.notes.setdefault(("loads", path), Seq(list(stream.items)))
        written = left.items.pop(0) if isinstance(left, Seq) and left.items else Unknown()
    if written is not None:
        return _snapshot(written)
    loaded = Unknown(side_of_file(path), loop=loop_of(path))
    loaded.is_loaded = True
    loaded.provenance = Provenance(call.site, "", hint_of(_opened(m, path)))
    note_settings(m, loaded, path_of(_opened(m, path)) or "")
    return loaded


def _opened(m: Machine, path: Value) -> Value:
    return m.notes.get(("opened", path), path)


def _snapshot(value: Value) -> Value:
    if isinstance(value, LibraryObject):
        return value.snapshot()
    return value.copy() if isinstance(value, Table) else value


def stored(call: Call, path: Value, part: Value = None) -> Value:
    """What this program, or the one other that writes it, has put in a file. Else None."""
    m, key = call.m, file_key(call.m, path)
    if part:
        # One sheet or key of several.
        return m.files.get((key, part))
    if key in m.files:
        return m.files[key]
    spelled = path_of(_opened(m, path))
    if spelled is None:
        return None
    m.record.reads.add(spelled)
    return m.linked.get(spelled)


def _listing(call: Call) -> Value:
    """A folder that is listed twice holds the same files."""
    return call.m.derived("listing", *call.values())


def save(call: Call, value: Value) -> Value:
    m, path = call.m, call.arg(0, *_PATH_NAMES)
    value = _snapshot(value)
    if isinstance(value, Table) and (names := call.arg(None, "columns")) is not None:
        value = select_columns(m, value, names)
    if path is None:
        # `df.to_json()` is the table as text, on its way to `read_json`.
        return value if isinstance(value, Table) else None
    key, mode, part = file_key(m, path), call.arg(None, "mode"), call.arg(None, *_PARTS)
    if mode == "a" and not part and type(old := m.files.get(key)) is type(value) is Table:
        value = stack([old, value])
    m.files[key] = m.files[key, part] = value
    path = _opened(m, path)
    spelled = path_of(path) or UNKNOWN_FOLDER + re.split(r"[/\\ ]", hint_of(path))[-1]
    is_whole = not part and mode in (None, "w", "wb", "overwrite") and not m.loops
    m.record.writes[spelled] = Write(value if is_whole else None, (*m.calls, call.site))
    return None


def _dump(call: Call) -> Value:
    m, target, value = call.m, call.arg(1, *_PATH_NAMES), call.arg(0, "value", "obj")
    stream = (
        m.notes.setdefault(("dumps", target), Seq([]))
        if _opened(m, target) is not target
        else Seq([])
    )
    assert isinstance(stream, Seq)
    stream.items.append(_snapshot(value))
    m.notes["stream", file_key(m, target)] = stream
    return save(call.passing(target), value)


def _save_arrays(call: Call) -> Value:
    arrays = Mapping()
    arrays.entries = {name: (name, _snapshot(value)) for name, value in call.kwargs.items()}
    arrays.exact = len(call.args) == 1
    return save(call.passing(call.arg(0, "file")), arrays)


def _through_bytes(call: Call) -> Value:
    value = call.arg(0)
    return (
        _snapshot(value) if isinstance(value, LibraryObject) else unseen_call(call, "pickle.loads")
    )


def _open(call: Call) -> Value:
    path = call.arg(0, "file")
    handle = Unknown(side_of_file(path), loop=loop_of(path))
    call.m.notes["opened", handle] = path
    return handle


def _exists(call: Call) -> Value:
    is_written = file_key(call.m, call.arg(0)) in call.m.files
    return is_written or call.m.derived("exists", call.arg(0))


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
    **named("read_pickle", _load, "pandas"),
    **named("load loadtxt genfromtxt", _read_array, "numpy"),
    **named("load_dataset", read_table, "seaborn"),
    **named("download", read_table, "yfinance"),
    # The catalogue's made-up tables stand in for files.
    **named("make_homes make_quotes", read_table, "leaklint"),
    **named("pickle.load joblib.load dill.load torch.load json.load *.load_model", _load),
    **named("pickle.dump joblib.dump dill.dump torch.save", _dump),
    **named("io.open codecs.open gzip.open", _open),
    **named("os.listdir glob.glob", _listing),
    **named("exists isfile", _exists, "os"),
    **named("yaml.safe_load yaml.load yaml.full_load tomllib.load omegaconf.load", _load),
    "io.StringIO": lambda call: call.arg(0) or Unknown(),
    **named("save savetxt", lambda call: save(call, call.arg(1, "arr", "X")), "numpy"),
    **named("savez savez_compressed", _save_arrays, "numpy"),
    **named("pickle.dumps pickle.loads", _through_bytes),
}
