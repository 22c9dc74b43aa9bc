"""Statistics per group."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

from leaklint.domain.derivation import Derivation, Motion, together
from leaklint.domain.marks import MarkKind
from leaklint.domain.reach import events_under
from leaklint.domain.rows import CutKind
from leaklint.domain.site import Site
from leaklint.domain.steps import Kind
from leaklint.domain.symbols import Loop, Value
from leaklint.domain.tables import Column, Form, Table, blend
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek, tables_in
from leaklint.flow.data.cutting import masked
from leaklint.flow.data.deriving import computed
from leaklint.flow.values import (
    External,
    LibraryObject,
    Mapping,
    Seq,
    Unknown,
    constants_in,
    symbol_of,
)
from leaklint.libraries.blanks import unblanked
from leaklint.libraries.series import rolling, shifts
from leaklint.libraries.step_making import STATISTICS, learned_in_place, lent_step, summary_table
from leaklint.libraries.tables.applying import apply_to_whole, is_callable
from leaklint.libraries.tables.column_names import keys_in, select_columns

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

_COUNTS = frozenset({"size", "count", "len", "nunique", "value_counts"})
_NOT_SUMS = frozenset({"all", "any", "first", "last"})
_PICKS_ROWS = frozenset({"head", "tail", "filter", "nth", "get_group"})


class Groups(LibraryObject):
    def __init__(self, table: Table, keys: frozenset[Hashable], by: Derivation = None) -> None:
        self.table = table.copy()
        self.table.group_keys = keys
        self.keys = keys
        self.by = by
        """How the columns of the keys were made."""

    def attribute(self, m: Machine, name: str, site: Site) -> Value:
        return Unknown() if name in ("groups", "indices", "ngroups") else self.item(m, name, site)

    def item(self, m: Machine, key: Value, site: Site) -> Value:
        return Groups(select_columns(m, self.table, key), self.keys, self.by)

    def each(self, m: Machine, loop: Loop) -> Value:
        return Seq([Unknown(loop=loop), self.table.copy()], is_tuple=True)

    def method(self, call: Call, name: str) -> Value:
        function = call.arg(0, "func")
        if name == "transform":
            return self._transform(call, function)
        if name in ("apply", "map_groups") and is_callable(function):
            return self._apply(call, function)
        if name in ("agg", "aggregate"):
            return self._aggregate(call, function)
        if name in STATISTICS or name in _COUNTS:
            return self.summary(call, [name])
        if name == "pipe":
            return call.m.call(call.passing(self, *call.args[1:]), function)
        if name == "ngroup":
            rows = self._ungrouped(self.table).holding(Column(0, object())).veiled()
            return learned_in_place(
                call, Kind.CODES, rows.shaped(Form.SERIES), name, is_method=True
            )
        if name in ("first", "last", "unique", "apply"):
            return summary_table(call.m, {}, Column())
        if name in rolling.METHODS or name in shifts.METHODS:
            call.m.ledger.timeline.within[call.site] = self.keys
            return call.m.library.table_method(call, self._ungrouped(self.table), name)
        if name in ("head", "tail") and self.table.holds_rows:
            rows = self._ungrouped(self.table)
            rows = rows.distinct_in(self.keys) if call.arg(0, "n") == 1 else rows
            key = (rows.rows, rows.order, self.table.group_keys, name, symbol_of(call.arg(0, "n")))
            return masked(rows, ((call.m.cut(CutKind.FLAG, key, call.site), 0),))
        if name in _PICKS_ROWS:
            return call.m.library.table_method(
                call.passing(*call.args), self._ungrouped(self.table), "query"
            )
        if name in ("fillna", "sample"):
            return call.m.library.table_method(call, self._ungrouped(self.table), name)
        return self._ungrouped(self.table.recomputed().veiled(keeps_leads=False))

    @staticmethod
    def _ungrouped(table: Table) -> Table:
        plain = table.copy()
        plain.group_keys = None
        return plain

    def _step(self, call: Call, names: list[str], of: Table) -> int:
        if self.table.is_row or not self.table.rows or (names and _NOT_SUMS.issuperset(names)):
            return 0
        counts = bool(names) and all(name in _COUNTS for name in names)
        kind = Kind.FREQUENCY if counts else Kind.STATISTIC
        step = lent_step(call, kind, of, names[0] if names else "agg", is_method=True)
        if (counts and names != ["value_counts"]) or of.rest is not None:
            step.of = frozenset()
        return step.bit

    def summary(self, call: Call, names: list[str], of: Table | None = None) -> Table:
        of = of or self.table
        bit = self._step(call, names, of)
        if of.rest is not None or names == ["size"]:
            return summary_table(call.m, {}, Column(bit, object()))
        columns = {
            key: Column(unblanked(call.m, c.steps) | bit, object(), c.origins)
            for key, c in of.columns.items()
        }
        return summary_table(call.m, columns, None).shaped(of.form)

    def _aggregate(self, call: Call, how: Value) -> Value:
        m = call.m
        if _holds_objects(how if isinstance(how, Seq) else Seq(call.values())):
            outputs = m.library.table_method(call, self.table, "select")
            table = peek(m, outputs)
            return summary_table(call.m, table.columns, table.rest) if table else Unknown()
        if is_callable(how) and not isinstance(how, External):
            return self._apply(call, how)
        if isinstance(how, Mapping):
            read = [key for key, _ in how.entries.values()]
            of = select_columns(m, self.table, Seq(read, how.exact))
            is_renaming = self.table.only_column is not None
            return self.summary(call, _names_in(how.values()), None if is_renaming else of)
        if how is None and call.kwargs:
            specs = list(call.kwargs.values())
            read = [spec.items[0] for spec in specs if isinstance(spec, Seq) and spec.items]
            of = select_columns(m, self.table, Seq(read)) if read else self.table
            functions = [s.items[-1] if isinstance(s, Seq) and s.items else s for s in specs]
            column = self.summary(call, _names_in(functions), of).blended()
            return summary_table(call.m, dict.fromkeys(call.kwargs, column), None)
        result = self.summary(call, _names_in([how]))
        return summary_table(call.m, {}, result.blended()) if isinstance(how, Seq) else result

    def _apply(self, call: Call, function: Value) -> Table:
        result = apply_to_whole(call, self.table, function)
        if result.holds_rows:
            return self._ungrouped(self._with_keys(call, result))
        return summary_table(call.m, {}, blend(result.every_column()).made_as(None))

    def _with_keys(self, call: Call, result: Table) -> Table:
        """A column that a statistic of its group went into tells which group that is."""
        fresh = call.m.learned(result.steps & ~self.table.steps)
        keyed = computed(call.m, result, call.site, self.by) if fresh else result
        result = result.copy()
        result.columns = {
            key: keyed.columns[key] if column.steps & fresh else column
            for key, column in result.columns.items()
        }
        result.rest = keyed.rest if result.rest and result.rest.steps & fresh else result.rest
        return result

    def _transform(self, call: Call, how: Value) -> Value:
        names = _names_in([how])
        learns = isinstance(how, External) and names[0] in ("zscore", "scale", "minmax_scale")
        if learns or (is_callable(how) and not isinstance(how, External)):
            result = apply_to_whole(call, self.table, how)
            if result.holds_rows or result.rows == self.table.rows:
                return self._ungrouped(self._with_keys(call, result))
            steps = result.steps
        elif names[0] in shifts.METHODS:
            return shifts.METHODS[names[0]](
                call.passing(*call.args[1:]), self._ungrouped(self.table)
            )
        elif names[0] in STATISTICS or names[0] in _COUNTS:
            steps = self._step(call, names, self.table)
        else:
            steps = 0 if isinstance(how, str) else call.m.mark(MarkKind.UNSEEN, call.site)
        # Left unapplied, so that what the result is then used for says what kind of step it is.
        # `df.age.fillna(df.groupby("city").age.transform("mean"))` makes it a fill value.
        per_group = (
            self.table.minus(call.m.ledger.mask_of(MarkKind.BLANKED))
            .plus(steps)
            .recomputed()
            .veiled(keeps_leads=False)
        )
        return self._ungrouped(self._with_keys(call, per_group))


class _Pieces(Groups):
    """`tags.explode().groupby(level=0)`: each group is one row of the table before."""

    def item(self, m: Machine, key: Value, site: Site) -> Value:
        return _Pieces(select_columns(m, self.table, key), self.keys)

    def method(self, call: Call, name: str) -> Value:
        rows = self._ungrouped(self.table)
        if name == "transform":
            return rows.recomputed().veiled()
        return rows.mapped(lambda column: Column(column.steps, object(), column.origins))


def _holds_objects(items: Seq) -> bool:
    return any(isinstance(item, LibraryObject) for item in items.items)


def _names_in(functions: list[Value]) -> list[str]:
    flat = [f for entry in functions for f in (entry.items if isinstance(entry, Seq) else [entry])]
    names = [f.name.rpartition(".")[2] if isinstance(f, External) else f for f in flat]
    return [name if isinstance(name, str) else "agg" for name in names] or ["agg"]


def keys_of(m: Machine, by: Value) -> frozenset[Hashable]:
    table = peek(m, by)
    if table is not None:
        return table.blended().origins | frozenset(table.columns)
    return frozenset(keys_in(by))


def group_by(call: Call, table: Table) -> Groups:
    by = call.arg(0, "by", "level") if len(call.args) < 2 else Seq(call.args)
    given, names = peek(call.m, by), constants_in(by) or ()
    made = given.derivation() if given else together([table.column(name).made for name in names])
    is_by_label = by == 0 or (given is not None and given.form is Form.INDEX)
    if is_by_label and any(e.motion is Motion.EXPLODE for e in events_under([table.derivation()])):
        return _Pieces(table, frozenset())
    return Groups(table, keys_of(call.m, by), made)


def pivot_table(call: Call, table: Table) -> Value:
    values = call.arg(0, "values")
    keys = keys_of(call.m, call.arg(1, "index")) | keys_of(call.m, call.arg(2, "columns"))
    of = table if values is None else select_columns(call.m, table, values)
    names = _names_in([call.arg(3, "aggfunc", default="mean")])
    return Groups(of, keys).summary(call, names)


def crosstab(call: Call) -> Value:
    tables = tables_in(call)
    if not tables:
        return Unknown()
    both = tables[0].holding(None, {"counts": blend(table.blended() for table in tables[1:])})
    groups = Groups(both, tables[0].blended().origins)
    return summary_table(call.m, {}, groups.summary(call, ["crosstab"]).blended())
