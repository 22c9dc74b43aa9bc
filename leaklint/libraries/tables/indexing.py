"""Subscripts of tables: `df[...]`, `.loc`, `.iloc` and array indexing, to read and to write."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

from leaklint.domain.amounts import Amount, loop_of
from leaklint.domain.derivation import Derivation, Mix, Veil
from leaklint.domain.marks import MarkKind
from leaklint.domain.site import Site
from leaklint.domain.steps import Kind
from leaklint.domain.symbols import Loop, Thing, Value
from leaklint.domain.tables import Column, Form, Table, is_known
from leaklint.flow.data.coercion import peek, with_rows
from leaklint.flow.data.combining import apply_statistics, combine
from leaklint.flow.data.cutting import length_of, pick_rows
from leaklint.flow.data.dealing import as_decided
from leaklint.flow.data.deriving import are_aligned, is_shuffled, lent_to, looked_up
from leaklint.flow.data.windows import indexed, is_window
from leaklint.flow.guesses.keys import seems_to_pick_rows
from leaklint.flow.python.iteration import Range
from leaklint.flow.text import is_text
from leaklint.flow.values import External, Function, LibraryObject, Seq, Slice, Unknown
from leaklint.libraries.blanks import blank_mark, hidden_mark, is_blank
from leaklint.libraries.expressions.expression import Expression, run_on
from leaklint.libraries.tables.column_names import (
    ColumnNames,
    choosing_steps,
    keys_in,
    select_columns,
)
from leaklint.libraries.tables.writing import (
    as_column,
    may_cover_the_rows,
    overwritten,
    with_rows_written,
    written_at,
)

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

EVERYTHING = Slice()


class Indexer(LibraryObject):
    """`.loc` and its kin, whose first subscript always picks rows."""

    def __init__(self, table: Table) -> None:
        self.table = table

    def item(self, m: Machine, key: Value, site: Site) -> Value:
        rows, columns = _pair(key) or (key, EVERYTHING)
        found, loop = _read(m, self.table, rows, columns, site), loop_of(rows)
        if self.table.is_row and loop and loop is not self.table.loop:
            # `.iloc` shows that what an outer loop fetched is a whole frame.
            return indexed(m, found, rows, loop, site, of_one_row=True)
        return found

    def store(self, m: Machine, key: Value, value: Value, site: Site) -> None:
        _write(m, self.table, *(_pair(key) or (key, EVERYTHING)), value, site)


class Shape(LibraryObject):
    truth = None

    def __init__(self, table: Table) -> None:
        self.table = table.copy()

    def length(self, m: Machine) -> Value:
        table = self.table
        return length_of(table.rows) if table.rows and not table.is_row else m.derived(0, self)

    def item(self, m: Machine, key: Value, site: Site) -> Value:
        return self.length(m) if key == 0 else m.derived("item", self, key)

    def unpack(self, m: Machine, count: int) -> list[Value] | None:
        return [self.length(m), *(m.derived("item", self, axis) for axis in range(1, count))]


def _pair(key: Value) -> tuple[Value, Value] | None:
    if type(key) is Seq and key.is_tuple and key.exact and key.items:
        columns = [item for item in key.items[1:] if item is not None]
        picking = [item for item in columns if not (type(item) is Slice and item.is_everything)]
        rows = EVERYTHING if key.items[0] is None else key.items[0]
        return rows, picking[0] if picking else EVERYTHING
    return None


def _split_key(m: Machine, table: Table, key: Value) -> tuple[Value, Value]:
    """A plain subscript as (rows, columns)."""
    if pair := _pair(key):
        return pair
    return (key, EVERYTHING) if _picks_rows(m, table, key) else (EVERYTHING, key)


def _picks_rows(m: Machine, table: Table, key: Value) -> bool:
    if is_text(key) or isinstance(key, ColumnNames) or choosing_steps(m, key):
        return False
    if table.is_summary and table.rows and isinstance(key, Seq) and key.items:
        # A series of totals becomes a frame by `reset_index` or `as_index=False`.
        if all(isinstance(name, str) for name in key.items) and len(table.every_column()) > 1:
            return False
    if isinstance(key, Slice | Range | Expression | Function):
        return True
    picker = peek(m, key)
    if picker is not None and picker.holds_rows:
        # One cell of another table can only name a column of a frame.
        # `df[row["feature"]]`
        return not (picker.is_row and picker.form is not Form.INDEX and table.form is Form.FRAME)
    if table.form is not Form.FRAME:
        return True
    if isinstance(key, Loop | Amount):
        return True
    return seems_to_pick_rows(key)


def table_item(m: Machine, table: Table, key: Value, site: Site) -> Value:
    if type(key) is str:
        return select_columns(m, table, key)
    found = _read(m, table, *_split_key(m, table, key), site)
    return found.uncertain() if _may_list_columns(table, peek(m, key)) else found


def _may_list_columns(table: Table, key: Table | None) -> bool:
    """`df[ranking["feature"][:10]]`: a column of another table is a mask, or a list of names."""
    if key is None or key.condition or key.form is Form.INDEX or table.form is not Form.FRAME:
        return False
    return {path.origin for path in key.rows}.isdisjoint(path.origin for path in table.rows)


def _read(m: Machine, table: Table, rows: Value, columns: Value, site: Site) -> Table:
    rows = run_on(m, rows, table, site)
    if isinstance(rows, Range) and is_window(Slice(rows.start, rows.stop)):
        # `values[range(i - width, i)]`
        rows = Slice(rows.start, rows.stop)
    if isinstance(rows, Seq | Unknown | Range):
        rows = peek(m, rows) or rows
    if table.is_summary and table.rows and isinstance(rows, Slice):
        # Totals that are cut into windows, or that have lags, are a series in their own right.
        is_series = is_window(rows) or table.rows[0].origin in m.ledger.timeline.ordered
        table = with_rows(m, table) if is_series and not rows.is_everything else table
    if table.is_summary and table.rows and isinstance(rows, Table) and rows.holds_rows:
        # A splitter was given these totals, and its row numbers now pick from them.
        is_own = rows.form is Form.INDEX and rows.rows[0].origin is table.rows[0].origin
        table = with_rows(m, table) if is_own else table
    if table.is_summary and table.rows and isinstance(rows, Table) and rows.rows == table.rows:
        # A mask decides which totals stay, and has no part in their values.
        return table.copy()
    if table.is_summary and isinstance(rows, Table):
        # A look-up by the values of other rows, or a choice among the statistics.
        # `rates[df["city"]]`, or `counts[counts > 10]`
        # Codes that only serve as keys leave their numbering behind: `totals[inverse]`.
        rows = rows.minus(_bare_codes(m, rows)) if rows.holds_rows else rows
        found = combine(m, [rows, table] if rows.holds_rows else [table, rows])
        return looked_up(found.recomputed())
    if isinstance(rows, Slice) and rows.is_everything:
        if table.is_row and isinstance(columns, Slice) and is_window(columns):
            # `trial[:, start : start + width]` has a row for each channel.
            return pick_rows(m, table, columns, site)
        return select_columns(m, table, columns)
    if table.is_summary:
        keeps_positions = isinstance(rows, Slice) and not rows.start and rows.step is None
        picked = table.copy() if keeps_positions else table.veiled(keeps_leads=False)
    else:
        picked = pick_rows(m, table, rows, site)
    if columns is EVERYTHING:
        return picked
    chosen = select_columns(m, picked, columns)
    chosen.owner = None
    return chosen


def _bare_codes(m: Machine, keys: Table) -> int:
    codes = m.ledger.steps_in(keys.steps & m.ledger.mask_of(Kind.CODES))
    return sum(step.bit for step in codes if step.learner.name == "unique")


def store_item(m: Machine, table: Table, key: Value, value: Value, site: Site) -> None:
    _write(m, table, *_split_key(m, table, key), value, site)


def _write(m: Machine, table: Table, rows: Value, columns: Value, value: Value, site: Site) -> None:
    is_partial = not (isinstance(rows, Slice) and rows.is_everything)
    value = as_decided(m, value) if loop_of(rows) and is_text(columns) else value
    source = peek(m, value)
    mask = peek(m, rows) if is_partial else None
    # A mask that compares rows with a statistic decides which of them change.
    # `df.loc[df.area > df.area.quantile(0.99), "area"] = 500`
    extra = m.learned(mask.steps) if mask and mask.form is not Form.INDEX else 0
    if not (isinstance(columns, str) and _is_named_column(mask)):
        extra &= ~table.steps
    if source is not None and table.holds_rows:
        filling = mask is not None and any(cut.on_missing for cut, _ in mask.condition)
        apply_statistics(m, source.steps, Kind.IMPUTE if filling else None)
    if source is not None and source.rows and not table.rows and not table.is_summary:
        table.rows, table.order = source.rows, source.order
        table.is_summary = source.is_summary
    if isinstance(columns, Slice) and columns.is_everything:
        added = (source.steps if source else 0) & ~table.steps
        extra |= hidden_mark(m, table, mask, source, site) if mask else 0
        changed = with_rows_written(m, table.plus(added | extra), rows, source)
    else:
        is_partial = is_partial or bool(loop_of(rows))
        if source is not None and loop_of(rows):
            value = written_at(m, table, rows, source, site)
        if mask and isinstance(columns, str) and is_blank(value):
            extra |= blank_mark(m, table, mask, site, keeps=False)
        if isinstance(columns, str) and may_cover_the_rows(rows) and columns in table.columns:
            table.become(table.with_columns(table.select([columns]).veiled().columns))
        elif type(columns) is int and not is_partial and not isinstance(value, Thing):
            # `X.iloc[:, -1] = 0` blanks a column whose name is out of sight.
            table.become(table.recomputed())
        chooser = [lent_to(table, mask)] if mask and mask.condition else []
        changed = with_assigned(
            m, table, columns, value, site, keeps=is_partial, extra=extra, choosers=chooser
        )
    change_in_place(table, changed)


def with_assigned(
    m: Machine,
    table: Table,
    key: Value,
    value: Value,
    site: Site,
    *,
    keeps: bool = False,
    extra: int = 0,
    choosers: Sequence[Derivation] = (),
) -> Table:
    """`table` after `table[key] = value`. With `keeps`, some rows keep their old values."""
    source, keys = peek(m, value), keys_in(key)
    if source is not None and table.holds_rows:
        apply_statistics(m, source.steps, None)
    columns = {}
    for name, column in zip(keys, _new_columns(m, table, keys, source, value, site), strict=True):
        old, parts = table.columns.get(name), [column.made, *choosers]
        if source is None and choosers and not isinstance(value, Thing):
            parts = [*choosers]
        if not is_known(name) and not _is_named_column(source):
            # Read back under an unknown key, a column seems to hold every step of its table.
            # `df[name] = df[name] * 2` must not give this column the steps of all the others.
            steps = column.steps & ~table.steps | (old.steps if old else 0)
            column = column._replace(steps=steps)
        elif keeps or (m.undecided and old):
            old = table.column(name)
            column = Column(old.steps | column.steps, old.identity, old.origins | column.origins)
            parts += [] if _is_constant(old) else [old.made]
        if len(parts) > 1 or choosers or not (source and name in source.columns):
            made = Mix(tuple(parts), site, m.calls)
            made.name, column = name, column.made_as(made)
        else:
            column = column.made_as(parts[0])
        columns[name] = column.plus(extra) if extra else column
    return overwritten(m, table, key, source).with_columns(columns)


def _is_constant(column: Column) -> bool:
    return bool(column.flags)


def _is_named_column(source: Table | None) -> bool:
    """As in `df[f"lag_{n}"] = df["price"].shift(n)`."""
    return bool(source and source.only_column and all(map(is_known, source.columns)))


def _new_columns(
    m: Machine, table: Table, keys: list[Hashable], source: Table | None, value: Value, site: Site
) -> list[Column]:
    if source is None:
        if isinstance(value, Thing) and not is_blank(value):
            m.ledger.callees.setdefault(site, set()).add(_maker_of(value))
            return [Column(m.mark(MarkKind.UNSEEN, site), object()) for _ in keys]
        flags = tuple((path, None if is_blank(value) else value) for path in table.rows)
        return [Column(0, object(), flags=flags) for _ in keys]
    if table.holds_rows and not (source.is_row or are_aligned(table, source)):
        source = (source.recomputed() if is_shuffled(source) else source).veiled(keeps_leads=False)
    source = as_column(m, source)
    if len(keys) > 1 and all(key in source.columns for key in keys):
        return [source.columns[key] for key in keys]
    column = source.blended()
    if len(keys) == 1 and keys[0] in source.columns and source.only_column:
        return [column._replace(flags=())]
    is_one = len(keys) == 1 or source.only_column
    return [
        Column(
            column.steps, object(), column.origins, (), column.made if is_one else _among(source)
        )
        for _ in keys
    ]


def _maker_of(value: Thing) -> str:
    """For the audit: a range, a list of constants or a sum of counters is plain Python."""
    if isinstance(value, Unknown) and value.provenance:
        return value.provenance.maker or "io.open"
    is_plain = not isinstance(value, Unknown | External) or (
        isinstance(value, Unknown) and not (value.from_data or value.name or value.parent)
    )
    return "builtins.object" if is_plain else ""


def _among(source: Table) -> Veil:
    return Veil(tuple(column.made for column in source.every_column()))


def change_in_place(table: Table, changed: Table) -> None:
    """A change to a column that was taken from a table is a change to that table."""
    table.become(changed)
    if table.owner is not None and (column := table.only_column):
        whole, key = table.owner
        if not is_known(key):
            old = whole.columns.get(key)
            column = column._replace(steps=column.steps & ~whole.steps | (old.steps if old else 0))
        whole.become(whole.with_columns({key: column}))
