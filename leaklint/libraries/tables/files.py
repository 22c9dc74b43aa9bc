"""Where rows come from and go to: files, bundled data sets and plots."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING

from leaklint.domain.amounts import loop_of
from leaklint.domain.basis import Provenance
from leaklint.domain.marks import MarkKind
from leaklint.domain.record import UNKNOWN_FOLDER, Write
from leaklint.domain.steps import Trait
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Form, Retains, Table, whole_table
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.deriving import note_time_order
from leaklint.flow.guesses.sides import guess_side_of_file, side_of_file
from leaklint.flow.text import hint_of, path_of
from leaklint.flow.values import Seq, Unknown, constants_in, symbol_of
from leaklint.libraries.handlers import FunctionHandler, named
from leaklint.libraries.locations import note_settings
from leaklint.libraries.tables.datasets import Dataset

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

_PATH_NAMES = ("filepath_or_buffer", "path_or_buf", "path", "io", "file", "fname", "filename")
_PICKS_ROWS = ("skiprows", "sheet_name", "key", "filters", "params")
PLOTTING = frozenset({"matplotlib", "seaborn", "plotly", "pylab", "bokeh", "altair", "missingno"})


def file_key(m: Machine, path: Value) -> Hashable:
    opened = _opened(m, path)
    if isinstance(opened, str):
        return tuple(part for part in opened.split("/") if part not in ("", "."))
    return symbol_of(opened)


def read_table(call: Call) -> Value:
    m, path = call.m, call.arg(0, *_PATH_NAMES)
    key = file_key(m, path)
    written = peek(m, path if type(path) is Table and not path.is_row else stored(call, path))
    if written is not None and written.rows:
        return written.uncertain(Retains.LISTED).shaped(Form.FRAME)
    options = tuple(symbol_of(call.kwargs[name]) for name in _PICKS_ROWS if name in call.kwargs)
    origin = m.origin((key if path is not None else object(), options))
    guess_side_of_file(m, origin, path)
    origin.provenance = origin.provenance or Provenance(call.site, "", hint_of(path))
    table = whole_table(origin)
    if m.notes.setdefault(origin, table) is not table:
        table = table.plus(m.new_mark(MarkKind.REREAD, call.site))
    if names := constants_in(call.arg(None, "usecols")):
        table = table.select(names) if isinstance(names[0], str) else table
    index = call.arg(None, "index_col")
    if index is not None and index is not False and call.arg(None, "parse_dates"):
        note_time_order(m, table)
    return table.drop([index]) if isinstance(index, str) else table


def _read_array(call: Call) -> Value:
    path = call.arg(0, *_PATH_NAMES)
    if loop_of(path) or not hint_of(path).endswith((".npy", ".csv", ".txt", ".data", ".dat")):
        return _load(call)
    table = read_table(call)
    return table.shaped(Form.ARRAY) if isinstance(table, Table) else table


def _load(call: Call) -> Value:
    m, path = call.m, call.arg(0, *_PATH_NAMES)
    written = stored(call, path)
    if written is not None:
        return written.copy() if isinstance(written, Table) else written
    loaded = Unknown(side_of_file(path), loop=loop_of(path))
    loaded.is_loaded = True
    loaded.provenance = Provenance(call.site, "", hint_of(_opened(m, path)))
    note_settings(m, loaded, path_of(_opened(m, path)) or "")
    return loaded


def _opened(m: Machine, path: Value) -> Value:
    return m.notes.get(("opened", path), path)


def stored(call: Call, path: Value) -> Value:
    """What this program, or the one other that writes it, has put in a file. Else None."""
    m, key = call.m, file_key(call.m, path)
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
    value = value.copy() if isinstance(value, Table) else value
    if path is None:
        # `df.to_json()` is the table as text, on its way to `read_json`.
        return value if isinstance(value, Table) else None
    m.files[file_key(m, path)] = value
    path = _opened(m, path)
    spelled = path_of(path) or UNKNOWN_FOLDER + re.split(r"[/\\ ]", hint_of(path))[-1]
    is_whole = call.arg(None, "mode") in (None, "w", "wb", "overwrite") and not m.loops
    m.record.writes[spelled] = Write(value if is_whole else None, (*m.calls, call.site))
    return None


def _dump(call: Call) -> Value:
    return save(call.passing(call.arg(1, *_PATH_NAMES)), call.arg(0, "value", "obj"))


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
    "numpy.save": lambda call: save(call, call.arg(1, "arr")),
}
