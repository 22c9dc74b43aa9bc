"""Python's built-in functions."""

from __future__ import annotations

import builtins
from collections.abc import Callable

from leaklint.domain.amounts import Amount, amount_of
from leaklint.domain.marks import MarkKind
from leaklint.domain.steps import Kind
from leaklint.domain.symbols import Count, Loop, Thing, Value
from leaklint.domain.tables import Form, Table
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.combining import combine
from leaklint.flow.data.cutting import length_of, rows_counted_by
from leaklint.flow.data.dealing import maybe_left_out
from leaklint.flow.data.handovers import hand_over
from leaklint.flow.data.scoring import note_ranking
from leaklint.flow.data.windows import note_clamped
from leaklint.flow.guesses.sides import side_named_by
from leaklint.flow.python import access
from leaklint.flow.python.containers import update_mapping
from leaklint.flow.python.dispatch import functions_named_like, pick
from leaklint.flow.python.iteration import (
    Range,
    Zipped,
    each_of,
    items_of,
    passes_over,
    symbolic_pass,
    unrolled_items,
)
from leaklint.flow.text import joined_text
from leaklint.flow.values import (
    External,
    Function,
    Instance,
    LibraryObject,
    Mapping,
    Seq,
    Slice,
    Super,
    Unknown,
)

BUILTINS = frozenset(dir(builtins)) | {"display", "xrange", "unicode"}
LONGEST_UNROLLED_RANGE = 3


def call_builtin(call: Call, name: str) -> Value:
    handler = _HANDLERS.get(name)
    if handler is not None:
        return handler(call)
    if name in ("min", "max", "sum"):
        return _reduce(call, name)
    if name in ("exec", "eval") and call.args and type(call.args[0]) is not Table:
        hand_over(call, f"builtins.{name}", reaches_all=True)
    if name == "open":
        return call.m.library.call(call, "io.open")
    return call.m.derived(name, *call.args)


def _len(call: Call) -> Value:
    m, value = call.m, call.arg(0)
    if isinstance(value, str):
        return len(value)
    if isinstance(value, Mapping):
        return amount_of(value)
    if (items := items_of(value)) is not None:
        return Count(len(items))
    if isinstance(value, LibraryObject) and (length := value.size(m)):
        return length
    if isinstance(value, Instance) and value.of.holder_of("__len__"):
        # `len(self.values) - width` still counts those rows.
        count = m.call_method(call.passing(), value, "__len__")
        if rows_counted_by(count):
            return count
    table = peek(m, value)
    if table is None and side_named_by(value):
        table = m.as_table(value)
    if table is not None and table.is_row:
        return table.merged().plus(m.mark(MarkKind.LENGTH, call.site))
    return length_of(table.rows) if table and table.rows else m.derived("len", value)


def _range(call: Call) -> Value:
    start, stop = (0, call.arg(0)) if len(call.args) < 2 else call.args[:2]
    if isinstance(start, int) and isinstance(stop, int) and len(call.args) < 3:
        longest = 64 if type(stop) is Count else LONGEST_UNROLLED_RANGE
        if stop - start <= longest and (type(stop) is Count or call.m.repeats < 2):
            return Seq(list(range(start, stop)))
    return Range(start, stop, call.arg(2))


def _zip(call: Call) -> Value:
    if call.is_open and isinstance(pair := call.arg(0), Seq) and pair.exact:
        return Seq([Seq([part], exact=False) for part in pair.items], is_tuple=True)
    parts = [items_of(value) for value in call.args]
    known = [part for part in parts if part is not None]
    if not known or (len(known) < len(parts) and not any(map(_holds_objects, known))):
        return Zipped(call.args)
    length = min(map(len, known))
    columns = [
        [each_of(call.m, value)[0]] * length if part is None else part
        for part, value in zip(parts, call.args, strict=True)
    ]
    return Seq([Seq(list(row), is_tuple=True) for row in zip(*columns, strict=False)])


def _holds_objects(items: list[Value]) -> bool:
    return any(isinstance(item, Table | LibraryObject | Instance | Seq) for item in items)


def _enumerate(call: Call) -> Value:
    source, start = call.arg(0), call.arg(1, "start", default=0)
    items = items_of(source)
    if items is None or not isinstance(start, int):
        return Zipped([Range(None, None), source])
    return Seq([Seq([n, item], is_tuple=True) for n, item in enumerate(items, start)])


def _list(call: Call) -> Value:
    m, source = call.m, call.arg(0)
    if source is None:
        return Seq([])
    if isinstance(source, Seq | Mapping):
        keys = [key for key, _ in source.entries.values()] if isinstance(source, Mapping) else None
        twin = Seq(list(source.items) if isinstance(source, Seq) else keys or [], source.exact)
        twin.steps = source.steps
        return twin
    if isinstance(source, Range):
        return peek(m, source) or source
    if isinstance(source, Table) or side_named_by(source):
        table = m.as_table(source)
        assert table is not None
        return m.library.table_method(call.passing(), table, "__iter__")
    return source


def _sorted(call: Call) -> Value:
    result = _list(call)
    if isinstance(result, Seq) and len(result.items) > 1:
        result.exact = result.exact and not any(isinstance(i, Table) for i in result.items)
    return result.reordered() if isinstance(result, Table) else result


def _set(call: Call) -> Value:
    return call.m.library.distinct(call.m, _list(call), call.site)


def _dict(call: Call) -> Value:
    frame = call.arg(0)
    if type(frame) is Table and frame.form is Form.FRAME and frame.holds_rows and not call.kwargs:
        # Its columns by name, as `tf.data` takes them.
        return frame.copy()
    result = Mapping()
    update_mapping(call, result)
    return result


def _map(call: Call) -> Value:
    m, function = call.m, call.arg(0)
    source = call.arg(1) if len(call.args) < 3 else _zip(call.passing(*call.args[1:]))

    def apply(item: Value) -> Value:
        spread = item.items if len(call.args) > 2 and isinstance(item, Seq) else [item]
        return m.call(call.passing(*spread), function)

    if (items := unrolled_items(m, source)) is not None:
        return Seq([apply(item) for item in items])
    with symbolic_pass(m) as loop:
        return Seq([apply(item) for item in passes_over(m, source, loop)], exact=False)


def _filter(call: Call) -> Value:
    source = _list(call.passing(call.arg(1)))
    if isinstance(source, Seq):
        source.exact = False
    return maybe_left_out(call.m, source)


def _next(call: Call) -> Value:
    source = call.arg(0)
    if isinstance(source, Seq) and source.exact and source.items:
        return source.items[0]
    return each_of(call.m, source, Loop())[0]


def _reduce(call: Call, name: str) -> Value:
    m = call.m
    if len(call.args) > 1 and name != "sum":
        tables = [table for value in call.args if (table := peek(m, value))]
        if tables:
            return combine(m, tables, Kind.BOUNDS)
        bound = m.derived(name, *call.args)
        note_clamped(m, bound, call.args)
        return bound
    source = call.arg(0)
    table = peek(m, source)
    if table is not None and name != "sum":
        note_ranking(m, table.steps if table.is_summary else 0, call.site)
    if isinstance(source, Seq) and "key" in call.kwargs and source.items:
        return source.items[0] if not isinstance(source.items[0], Table) else Unknown()
    if table is None:
        return m.derived(name, source)
    if isinstance(call.arg(1), Seq) or (isinstance(source, Seq) and source.exact):
        return table
    return m.library.summarise(call.passing(), table, name)


def _number(call: Call) -> Value:
    value = call.arg(0)
    if isinstance(value, float) and abs(value) < 1e15:
        return int(value) if len(call.args) == 1 else value
    return value if isinstance(value, int | Amount | Loop | Table | Unknown) else Unknown()


def _same(call: Call) -> Value:
    return call.arg(0)


def _str(call: Call) -> Value:
    value = call.arg(0)
    return value if isinstance(value, Table | Unknown) else joined_text(call.m, [value])


def _test(call: Call) -> Value:
    return peek(call.m, call.arg(0)) or call.m.derived("test", *call.args)


def _isinstance(call: Call) -> Value:
    value, wanted = call.arg(0), call.arg(1)
    options = wanted.items if isinstance(wanted, Seq) else [wanted]
    names = {option.name.rpartition(".")[2] for option in options if isinstance(option, External)}
    if isinstance(value, Instance) and not names:
        return any(option in value.of.lineage for option in options)
    if len(names) == len(options) and names <= {"str", "int", "float", "list", "tuple", "dict"}:
        if isinstance(value, Seq | Mapping):
            return bool(names & ({"list", "tuple"} if isinstance(value, Seq) else {"dict"}))
        if not isinstance(value, Thing):
            return type(value).__name__ in names
        if isinstance(value, Table) and not value.is_row and value.form is not Form.LIST:
            return False
    if isinstance(value, Table) and len(names) == len(options):
        if (answer := call.m.library.is_of_class(value, names)) is not None:
            return answer
    is_of_libraries = all(isinstance(it, External) and "sklearn." in it.name for it in options)
    if isinstance(value, LibraryObject) and is_of_libraries:
        if (answer := value.is_one_of(names)) is not None:
            return answer
    return call.m.derived("isinstance", value, wanted)


def _hasattr(call: Call) -> Value:
    holder, name = call.arg(0), call.arg(1)
    if isinstance(holder, Instance) and isinstance(name, str):
        holder.catch_up()
        if name in holder.attributes or holder.of.holder_of(name):
            return True
        if not holder.of.outside_bases or name.endswith("_"):
            return False
    if isinstance(holder, LibraryObject) and isinstance(name, str):
        if (answer := holder.has(name)) is not None:
            return answer
    return call.m.derived("hasattr", holder, name)


def _getattr(call: Call) -> Value:
    holder, name = call.arg(0), call.arg(1)
    if len(call.args) > 2 and _hasattr(call) is False:
        return call.args[2]
    if isinstance(name, str):
        return access.attribute_of(call.m, holder, name, call.site)
    if names := functions_named_like(call.m, holder, name):
        picked = pick(call.m, name, [(option, option) for option in names])
        return access.attribute_of(call.m, holder, str(picked), call.site)
    if isinstance(holder, LibraryObject):
        hand_over(call, "")
    return Unknown()


def _setattr(call: Call) -> Value:
    if isinstance(name := call.arg(1), str):
        access.store_attribute(call.m, call.arg(0), name, call.arg(2), call.site)
    return None


def _super(call: Call) -> Value:
    frame = call.m.frame
    function = frame.function
    if isinstance(function, Function) and function.owner and isinstance(frame.receiver, Instance):
        return Super(frame.receiver, function.owner)
    return Unknown()


def _slice(call: Call) -> Value:
    return Slice(None, call.arg(0)) if len(call.args) < 2 else Slice(*call.args[:3])


_HANDLERS: dict[str, Callable[[Call], Value]] = {
    "abs": _same,
    "all": _test,
    "any": _test,
    "bool": _same,
    "dict": _dict,
    "dict.fromkeys": _set,
    "display": lambda call: None,
    "enumerate": _enumerate,
    "filter": _filter,
    "float": _same,
    "frozenset": _set,
    "getattr": _getattr,
    "hasattr": _hasattr,
    "int": _number,
    "isinstance": _isinstance,
    "iter": _same,
    "len": _len,
    "list": _list,
    "map": _map,
    "next": _next,
    "print": lambda call: None,
    "range": _range,
    "reversed": _sorted,
    "round": _number,
    "set": _set,
    "setattr": _setattr,
    "slice": _slice,
    "sorted": _sorted,
    "str": _str,
    "super": _super,
    "tuple": _list,
    "unicode": _str,
    "xrange": _range,
    "zip": _zip,
}
