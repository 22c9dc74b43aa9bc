"""What code writes to files, and gets back from them."""

from __future__ import annotations

import re
from collections.abc import Hashable
from functools import partial
from typing import TYPE_CHECKING

from leaklint.domain.amounts import loop_of
from leaklint.domain.basis import Provenance
from leaklint.domain.marks import MarkKind
from leaklint.domain.record import UNKNOWN_FOLDER, Write
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Table
from leaklint.flow.arguments import Call
from leaklint.flow.data.combining import stack
from leaklint.flow.data.unseen import unseen_call
from leaklint.flow.guesses.sides import side_of_file
from leaklint.flow.text import hint_of, joined_text, path_of
from leaklint.flow.values import (
    LibraryObject,
    Mapping,
    Seq,
    Unknown,
    symbol_of,
)
from leaklint.libraries.handlers import FunctionHandler, named
from leaklint.libraries.locations import note_settings
from leaklint.libraries.tables.column_names import select_columns

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

PATH_NAMES = (
    "filepath_or_buffer",
    "path_or_buf",
    "path",
    "io",
    "file",
    "fname",
    "filename",
    "source",
)
PARTS = ("sheet_name", "sheetname", "sheet_id", "table_name", "key")


def file_key(m: Machine, path: Value) -> Hashable:
    opened = _opened(m, path)
    if isinstance(opened, str):
        return tuple(part for part in opened.split("/") if part not in ("", "."))
    return symbol_of(opened)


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
    if own := m.record.writes.get(spelled):
        # Spelled alike from other parts: `join(folder, "train.csv")` and `settings.train_path`
        return own.value
    m.record.reads.add(spelled)
    linked = m.linked.get(spelled)
    if _is_prepared(m, linked):
        m.notes[_is_prepared] = True
    if type(linked) is Table and side_of_file(_opened(m, path)) == "test":
        return linked.plus(m.mark(MarkKind.HELD_OUT, call.site))
    return linked


def source_key(call: Call, path: Value) -> Hashable:
    """Equal for the same rows. Programs may run in other folders, and query other databases."""
    m, spelled = call.m, path_of(_opened(call.m, path))
    if not (m.has_stages and m.finder and spelled):
        return file_key(m, path)
    from leaklint.project.links.places import place_of

    is_query = re.match(r"(?i)\s*(select|with)\s", spelled) or call.arg(None, "con") is not None
    return (spelled, m.finder.entry_path) if is_query else place_of(m.finder, spelled)


def _is_prepared(m: Machine, value: Value) -> bool:
    return type(value) is Table and bool(m.learned(value.steps))


def may_be_prepared(call: Call, path: Value) -> bool:
    """Whether a file that is not linked may hold rows that went through an earlier stage's steps.

    That is so where such rows are handed on in files, and for an array of bare numbers.
    """
    m = call.m
    if not m.linked:
        return False
    is_usual = _is_prepared in m.notes or any(_is_prepared(m, v) for v in m.linked.values())
    return is_usual or hint_of(_opened(m, path)).endswith(".npy")


def save(call: Call, value: Value) -> Value:
    m, path = call.m, call.arg(0, *PATH_NAMES)
    value = _snapshot(value)
    if isinstance(value, Table) and (names := call.arg(None, "columns")) is not None:
        value = select_columns(m, value, names)
    if path is None:
        # `df.to_json()` is the table as text, on its way to `read_json`.
        return value if isinstance(value, Table) else None
    key, mode, part = file_key(m, path), call.arg(None, "mode"), call.arg(None, *PARTS)
    if mode == "a" and not part and type(old := m.files.get(key)) is type(value) is Table:
        value = stack([old, value])
    m.files[key] = m.files[key, part] = value
    is_whole = not part and mode in (None, "w", "wb", "overwrite") and not m.loops
    # Of several things that go into one handle, a later program gets each in turn.
    is_first = path is _opened(m, path) or m.notes.setdefault(("saved", path), value) is value
    _note_write(call, path, value if is_whole and is_first and not _appends(m, path) else None)
    return None


def _note_write(call: Call, path: Value, value: Value) -> None:
    """`value` is None where what the file then holds is not known."""
    path = _opened(call.m, path)
    spelled = path_of(path) or UNKNOWN_FOLDER + re.split(r"[/\\ ]", hint_of(path))[-1]
    call.m.record.writes[spelled] = Write(value, (*call.m.calls, call.site))


def _appends(m: Machine, handle: Value) -> bool:
    return "a" in str(m.notes.get(("mode", handle)) or "")


def _copy_file(call: Call, maker: str) -> Value:
    source, target = call.arg(0, "src"), call.arg(1, "dst")
    _note_write(call, target, call.m.files.get(file_key(call.m, source)))
    return unseen_call(call, maker)


def _save_array(call: Call, value: Value, suffix: str) -> Value:
    """NumPy adds the suffix to a name that lacks it."""
    path = call.arg(0, *PATH_NAMES)
    if (spelled := path_of(path)) and not spelled.endswith(suffix):
        path = joined_text(call.m, [path, suffix])
    return save(call.passing(path), value)


def load(call: Call) -> Value:
    m, path = call.m, call.arg(0, *PATH_NAMES)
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


def _dump(call: Call) -> Value:
    m, target, value = call.m, call.arg(1, *PATH_NAMES), call.arg(0, "value", "obj")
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
    return _save_array(call, arrays, ".npz")


def _through_bytes(call: Call) -> Value:
    value = call.arg(0)
    return (
        _snapshot(value) if isinstance(value, LibraryObject) else unseen_call(call, "pickle.loads")
    )


def _open(call: Call) -> Value:
    path = call.arg(0, "file")
    handle = Unknown(side_of_file(path), loop=loop_of(path))
    handle.provenance = Provenance(call.site, "io.open", hint_of(path))
    call.m.notes["opened", handle] = path
    mode = call.m.notes["mode", handle] = call.arg(1, "mode")
    if isinstance(mode, str) and mode[:1] in ("w", "a", "x"):
        _note_write(call, path, None)
    return handle


def _exists(call: Call) -> Value:
    is_written = file_key(call.m, call.arg(0)) in call.m.files
    return is_written or call.m.derived("exists", call.arg(0))


def _listing(call: Call) -> Value:
    """A folder that is listed twice holds the same files."""
    return Unknown(parent=call.m.derived("listing", *call.values()))


_COPYING = "shutil.copy shutil.copy2 shutil.copyfile shutil.move"

FUNCTIONS: dict[str, FunctionHandler] = {
    **named("read_pickle", load, "pandas"),
    **named("pickle.load joblib.load dill.load torch.load json.load *.load_model", load),
    **named("pickle.dump joblib.dump dill.dump torch.save", _dump),
    **named("io.open codecs.open gzip.open", _open),
    **named("os.listdir glob.glob", _listing),
    **named("exists isfile", _exists, "os"),
    **named("yaml.safe_load yaml.load yaml.full_load tomllib.load omegaconf.load", load),
    "io.StringIO": lambda call: call.arg(0) or Unknown(),
    **{name: partial(_copy_file, maker=name) for name in _COPYING.split()},
    "numpy.save": lambda call: _save_array(call, call.arg(1, "arr"), ".npy"),
    "numpy.savetxt": lambda call: save(call, call.arg(1, "X")),
    **named("savez savez_compressed", _save_arrays, "numpy"),
    **named("pickle.dumps pickle.loads", _through_bytes),
}
