"""Lists, tuples, sets, dicts and strings."""

from __future__ import annotations

from typing import TYPE_CHECKING

from leaklint.domain.amounts import Amount, loop_of
from leaklint.domain.marks import MarkKind
from leaklint.domain.site import Site
from leaklint.domain.steps import Kind
from leaklint.domain.symbols import CLOCK, Loop, Thing, Value
from leaklint.domain.tables import Form, Table, statistic
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import DEEPEST_NESTING, peek
from leaklint.flow.data.combining import combine, note_numbered
from leaklint.flow.data.copies import as_next_item, is_augmented
from leaklint.flow.data.dealing import as_dealt, as_decided, maybe_left_out
from leaklint.flow.data.deriving import looked_up
from leaklint.flow.python.dispatch import are_alternatives, is_object, pick
from leaklint.flow.python.iteration import Zipped, each_of, items_of
from leaklint.flow.text import joined_text
from leaklint.flow.values import Mapping, Seq, Slice, Unknown, symbol_of

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

_CASES = ("lower", "upper", "strip", "lstrip", "rstrip", "title", "capitalize")
_STRING_TESTS = ("startswith", "endswith")


def gathers_rows(holder: Seq | Mapping, table: Table) -> bool:
    """False for a container that is made anew for each row, and so never sees another."""
    return not (table.is_row and table.loop and table.loop.born < holder.born)


def add_item(m: Machine, items: Seq, value: Value) -> None:
    if type(value) is Unknown and value.table and is_augmented(m, value.table):
        value = value.table
    if isinstance(value, Table):
        value = value if items.exact and not m.loops else as_next_item(m, items, value.copy())
    items.items.append(as_dealt(m, as_decided(m, value, items), items))
    if loop := m.ledger.timeline.innermost:
        items.each = loop.born
    table = peek(m, value)
    if table is None or not table.holds_rows:
        items.steps |= m.deciding
    elif m.deciding and table.is_row and table.steps & m.ledger.mask_of(MarkKind.WORDS):
        items.items[-1] = table.plus(m.deciding)
    if m.loops or m.undecided:
        items.exact = False
    items.trimmed()


def extend(m: Machine, items: Seq, more: Value) -> None:
    known = items_of(more)
    if known is None:
        items.exact = False
        known = list(more.items) if isinstance(more, Seq) else each_of(m, more)
    for value in known:
        add_item(m, items, value)
    items.each = next(CLOCK)
    items.steps |= more.steps if isinstance(more, Seq | Mapping) else 0


def list_item(m: Machine, items: Seq, key: Value, site: Site) -> Value:
    if items.exact:
        if type(key) is int:
            return items.items[key] if -len(items.items) <= key < len(items.items) else Unknown()
        if isinstance(key, Slice):
            if (known := key.as_constant()) is not None:
                return Seq(items.items[known], is_tuple=items.is_tuple)
    elif _holds_rows_one_by_one(m, items) and (table := peek(m, items)):
        return m.library.table_item(m, table, key, site)
    if isinstance(key, Slice):
        part = Seq(list(items.items), exact=False)
        part.steps = items.steps
        return part if key.is_everything else maybe_left_out(m, part)
    tables = [item for item in items.items if isinstance(item, Table) and item.holds_rows]
    if len({table.rows for table in tables}) > 1:
        return m.derived("item", items, key)
    if (picker := peek(m, key)) and (picker.is_row or not any(map(is_object, items.items))):
        return looked_up(combine(m, [picker, statistic(items.steps)]).recomputed())
    if items.exact and len(items.items) > 1 and _is_picked(key, items.items):
        return pick(m, key, list(enumerate(items.items)))
    item = each_of(m, items, loop_of(key))[-1 if key == -1 else 0]
    return m.derived("item", items, key) if type(item) is Unknown and item.from_data else item


def _is_picked(key: Value, values: list[Value]) -> bool:
    """A loop over settings or tables is served by the first; one over steps needs each."""
    if loop_of(key) and any(isinstance(value, Table | Seq | Mapping) for value in values):
        return False
    return are_alternatives(values)


def _holds_rows_one_by_one(m: Machine, items: Seq) -> bool:
    """Whether a loop filled the list with rows, where it might hold whole tables."""
    pending = list(items.items)
    for _ in range(DEEPEST_NESTING):
        if any(getattr(item, "loop", None) and peek(m, item) for item in pending):
            return True
        pending = [part for item in pending if isinstance(item, Seq) for part in item.items[:8]]
    return False


def store_list_item(m: Machine, items: Seq, key: Value, value: Value) -> None:
    if items.exact and type(key) is int and -len(items.items) <= key < len(items.items):
        items.items[key] = value
    else:
        # Any item may have been replaced, so tables that were in it can no longer be told apart.
        # `parts[i] = clean(parts[i])`
        kept = [item for item in items.items if not isinstance(item, Table) or item.loop]
        items.items, items.exact = [*kept, value], False
        items.trimmed()


def entry_of(m: Machine, mapping: Mapping, key: Value, default: Value = None) -> Value:
    picker = peek(m, key) if not isinstance(key, str) else None
    # A whole column is no key. `rules[values.name]` only seems to have one.
    is_column = type(key) is Table and key.form is Form.SERIES and key.loop is None
    if picker is not None and picker.holds_rows and not is_column:
        lookup = peek(m, Seq([*mapping.values(), default]))
        lent = mapping.steps | (lookup.steps if lookup else 0)
        found_there = combine(m, [picker, statistic(lent)]).recomputed()
        return found_there if mapping.exact and not lookup else looked_up(found_there)
    found = mapping.entries.get(symbol_of(key))
    if found is not None:
        return found[1]
    is_vague = isinstance(key, Thing) or not mapping.exact
    candidates = [pair for pair in mapping.entries.values() if _vague(key) or _vague(pair[0])]
    if is_vague and candidates:
        candidates += [(None, default)] if is_object(default) else []
        return _any_entry(m, mapping, key, candidates)
    if mapping.steps:
        return statistic(mapping.steps)
    if mapping.factory is not None:
        made = m.call(Call(m, mapping.factory[1], []), mapping.factory[0])
        mapping.entries[symbol_of(key)] = (key, made)
        return made
    return default if mapping.exact and not is_vague and default is not None else Unknown()


def _vague(key: Value) -> bool:
    return isinstance(key, Thing)


def _any_entry(
    m: Machine, mapping: Mapping, key: Value, candidates: list[tuple[Value, Value]]
) -> Value:
    values = [value for _, value in candidates]
    tables = [value for value in values if isinstance(value, Table)]
    if tables and not any(table.holds_rows for table in tables):
        return combine(m, tables)
    if len(values) > 1 and _is_picked(key, values):
        return pick(m, key, candidates)
    if len(values) == 1 or all(map(is_object, values)):
        return values[0]
    return m.derived("item", mapping, key)


def store_entry(m: Machine, mapping: Mapping, key: Value, value: Value, site: Site) -> None:
    picker = peek(m, key) if isinstance(key, Thing) else None
    if picker is not None and picker.is_summary:
        mapping.steps |= picker.steps
        if _is_a_position(value, mapping):
            note_numbered(m, picker)
    elif picker is not None and picker.is_row and isinstance(value, Amount | Table):
        # Numbering or counting what the rows hold, where storing a value per row learns nothing.
        # `codes[city] = len(codes)`, as against `lengths[text] = len(text)`
        tallies = _grows_with(value, mapping) or (isinstance(value, Table) and mapping.was_read)
        if tallies and gathers_rows(mapping, picker):
            mapping.steps |= m.library.tally(m, picker, site)
    mapping.entries[symbol_of(key)] = (key, value)
    if isinstance(key, Thing) and m.loops:
        mapping.exact = False
    # Importances by column name rank the names themselves.
    # `gains = dict(zip(X.columns, forest.feature_importances_))`
    if not isinstance(value, Table):
        mapping.steps |= m.deciding
    elif value.is_summary:
        mapping.steps |= value.steps & m.ledger.mask_of(Kind.SELECT)


def _is_a_position(value: Value, mapping: Mapping) -> bool:
    counts = isinstance(value, Amount) and any(isinstance(term, Loop) for term, _ in value.terms)
    return counts or isinstance(value, Loop) or _grows_with(value, mapping)


def _grows_with(value: Value, mapping: Mapping) -> bool:
    return isinstance(value, Amount) and any(term is mapping for term, _ in value.terms)


def list_method(call: Call, items: Seq, name: str) -> Value:
    m, first = call.m, call.arg(0)
    if name in ("append", "add"):
        add_item(m, items, _as_members(call, items, first) if name == "add" else first)
    elif name in ("extend", "update"):
        extend(m, items, _as_members(call, items, first) if name == "update" else first)
    elif name == "insert":
        add_item(m, items, call.arg(1))
        if type(first) is int and items.items:
            items.items.insert(first, items.items.pop())
    elif name in ("remove", "discard"):
        if first in items.items and not m.undecided:
            items.items.remove(first)
        else:
            items.exact = False
            items.steps |= m.deciding
    elif name == "pop":
        position = -1 if first is None else first
        if items.exact and type(position) is int and abs(position) < len(items.items):
            return items.items.pop(position)
        items.exact = False
        return each_of(m, items)[0]
    elif name in ("copy", "tolist", "union", "difference", "intersection"):
        twin = Seq(list(items.items), items.exact and not call.args, items.is_tuple)
        twin.steps = items.steps | (table.steps if (table := peek(m, first)) else 0)
        return twin
    elif name in ("index", "count"):
        tables = [table for value in (first, items) if (table := peek(m, value))]
        for table in tables[1:]:
            note_numbered(m, table)
        return combine(m, tables) if tables else Unknown()
    elif name not in ("sort", "reverse", "clear"):
        table = peek(m, items)
        return m.library.table_method(call, table, name) if table else Unknown()
    return None


def _as_members(call: Call, members: Seq, value: Value) -> Value:
    """A set that a loop over rows fills lists what those rows hold."""
    table = peek(call.m, value)
    if table is None or not table.is_row or not gathers_rows(members, table):
        return value
    rows = table.copy()
    rows.loop = None
    return call.m.library.distinct(call.m, rows, call.site)


def dict_method(call: Call, mapping: Mapping, name: str) -> Value:
    m, key, name = call.m, call.arg(0), name.removeprefix("iter")
    if name in ("get", "pop", "setdefault"):
        if symbol_of(key) not in mapping.entries and not isinstance(key, Table):
            if name == "setdefault":
                store_entry(m, mapping, key, call.arg(1), call.site)
            elif mapping.exact and not isinstance(key, Thing):
                return call.arg(1)
        mapping.was_read = isinstance(key, Table)
        value = entry_of(m, mapping, key, call.arg(1))
        if name == "setdefault" and isinstance(key, Table):
            store_entry(m, mapping, key, call.arg(1), call.site)
        if name == "pop":
            mapping.entries.pop(symbol_of(key), None)
        return value
    if name in ("items", "keys", "values", "most_common"):
        return _view(mapping, "items" if name == "most_common" else name)
    if name == "update":
        update_mapping(call, mapping)
        return None
    if name == "copy":
        twin = Mapping(mapping.exact)
        twin.entries, twin.steps = dict(mapping.entries), mapping.steps
        return twin
    return Unknown()


def _view(mapping: Mapping, name: str) -> Value:
    if mapping.steps and all(isinstance(key, Table) for key, _ in mapping.entries.values()):
        return statistic(mapping.steps)
    pairs = mapping.entries.values()
    if name == "items":
        view = Seq([Seq(list(pair), is_tuple=True) for pair in pairs], mapping.exact)
    else:
        view = Seq([pair[name == "values"] for pair in pairs], mapping.exact)
    view.steps = mapping.steps
    return view


def update_mapping(call: Call, mapping: Mapping) -> None:
    m, source = call.m, call.arg(0)
    if isinstance(source, Mapping):
        mapping.entries.update(source.entries)
        mapping.exact = mapping.exact and source.exact
        mapping.steps |= source.steps
    elif mapping.counts and (table := peek(m, source)):
        if gathers_rows(mapping, table):
            mapping.steps |= m.library.tally(m, table, call.site)
        mapping.exact = False
    elif source is not None:
        pairs = items_of(source)
        mapping.exact = mapping.exact and pairs is not None
        for pair in each_of(m, source) if pairs is None else pairs:
            if isinstance(pair, Seq) and len(pair.items) == 2:
                store_entry(m, mapping, pair.items[0], pair.items[1], call.site)
        if not isinstance(source, Seq | Zipped) and (table := peek(m, source)):
            mapping.steps |= table.steps if table.is_summary else 0
    for name, value in call.kwargs.items():
        mapping.entries[name] = (name, value)


def string_method(call: Call, text: str, name: str) -> Value:
    m, first = call.m, call.arg(0)
    if name == "join" and (table := peek(m, first)):
        return table.shaped(Form.SERIES)
    if name == "join" and (parts := items_of(first)):
        return joined_text(m, [piece for part in parts for piece in (text, part)][1:])
    if name in ("resolve", "absolute", "as_posix"):
        return text
    if name == "joinpath":
        return m.library.call(call.passing(text, *call.args), "os.path.join")
    if name in ("open", "read_text"):
        return m.library.call(call.passing(text, *call.args, **call.kwargs), "io.open")
    if name in ("exists", "is_file"):
        return m.library.call(call.passing(text), "os.path.exists")
    if name == "format":
        pieces = text.split("{}")
        if len(pieces) == len(call.args) + 1:
            filled = zip(pieces, [*call.args, ""], strict=True)
            return joined_text(m, [piece for pair in filled for piece in pair])
        return joined_text(m, [text, "%", *call.values()])
    if all(isinstance(arg, str) for arg in call.args) and not call.kwargs:
        count = len(call.args)
        if (name in _CASES and count == 0) or (name in _STRING_TESTS and count == 1):
            return getattr(text, name)(*call.args)  # type: ignore[no-any-return]
        if name == "replace" and count == 2:
            return joined_text(m, [text.replace(str(first), str(call.args[1]))])
        if name == "split" and count <= 1 and first != "":
            return Seq(list(text.split(str(first) if count else None))).trimmed()
    return m.derived(name, text, *call.args)
