"""Features and labels that travel together: data sets, loaders, `DMatrix` and its kin."""

from __future__ import annotations

import ast
import copy
from collections.abc import Callable, Hashable
from functools import partial
from typing import TYPE_CHECKING, Self

from leaklint.domain.basis import Ground
from leaklint.domain.marks import MarkKind
from leaklint.domain.rows import Between, Cut, CutKind, narrow
from leaklint.domain.site import Site
from leaklint.domain.symbols import Loop, Value
from leaklint.domain.tables import Table, row_numbers, whole_table
from leaklint.flow.arguments import Call
from leaklint.flow.data import cutting
from leaklint.flow.data.coercion import peek, steps_in
from leaklint.flow.guesses.variables import held_out_by_name, name_rows
from leaklint.flow.python.iteration import each_of, symbolic_pass
from leaklint.flow.values import Instance, LibraryObject, Mapping, Seq, Slice, Unknown, symbol_of
from leaklint.libraries.handlers import FunctionHandler, named
from leaklint.libraries.series.rolling import slid

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine


# Setting any other attribute, as in `train_set.samples = kept`, may change which rows it serves.
_SETTINGS = frozenset({"transform", "transforms", "target_transform", "classes", "class_names"})


class Dataset(LibraryObject):
    def __init__(self, parts: Value, whole: Table | None = None) -> None:
        self.parts = parts
        """A table, or tuples and dicts of tables: what one item looks like."""
        self.whole = whole
        self.base: Dataset | None = None
        """What a loader or a subset draws from: its `dataset`."""
        self._is_named = False

    def having(self, parts: Value) -> Self:
        twin = copy.copy(self)
        twin.parts, twin.whole, twin._is_named = parts, None, False
        return twin

    def changed(self, change: Callable[[Table], Table]) -> Self:
        return self.having(_each_table(self.parts, change))

    def identified(self, call: Call, key: Hashable = None) -> Self:
        """A data set of its own, or the same as any other with this key.

        Equal rows do not show that much, since a comprehension may have filtered either.
        """
        m = call.m
        bit = None if key is None else m.notes.get((Dataset, key))
        if not isinstance(bit, int):
            bit = m.notes[Dataset, key] = m.new_mark(MarkKind.EXAMPLES, call.site)
        others = m.ledger.mask_of(MarkKind.EXAMPLES)
        return self.changed(lambda table: table.minus(others).plus(bit))

    def as_part_of(self, m: Machine, whole: Dataset) -> Self:
        """It counts as the same data set, as the sides of a split do."""
        marks = m.ledger.mask_of(MarkKind.EXAMPLES)
        return self.changed(lambda table: table.minus(marks).plus(steps_in(m, whole) & marks))

    def filtered(self, call: Call) -> Self:
        """Any of its examples may be gone."""
        cut = call.m.cut(CutKind.OPAQUE, None, call.site)
        kept = self.changed(lambda table: table.on_rows(narrow(table.rows, cut, 0)))
        return kept.identified(call)

    def split(self, cut: Cut, sides: int = 2) -> list[Self]:
        def on_side(side: int, table: Table) -> Table:
            return cutting.split(table, cut, sides)[side]

        return [self.changed(partial(on_side, side)) for side in range(sides)]

    def named(self, m: Machine, name: str) -> Table | None:
        # A later name, as in `self.test_loader = loader`, says nothing of what it was made for.
        if not self._is_named and name != "_" and (table := self.as_table(m)):
            self._is_named = True
            name_rows(m, table, name)
            if mark := held_out_by_name(m, name):
                self.parts = _each_table(self.parts, lambda part: part.plus(mark))
        return None

    def store_attribute(self, call: Call, name: str, value: Value) -> None:
        if name not in _SETTINGS and not (name == "dataset" and self.base):
            self.parts = self.filtered(call).parts

    def part(self, m: Machine, position: int) -> Table | None:
        parts = self.parts
        items = parts.values() if isinstance(parts, Mapping) else getattr(parts, "items", [parts])
        if position == 0 and len(items) > 2:
            return peek(m, Seq(items[:-1]))
        return peek(m, items[position]) if len(items) > abs(position) else None

    def attribute(self, m: Machine, name: str, site: Site) -> Value:
        if name in ("data", "images", "X"):
            return self.part(m, 0)
        if name in ("target", "targets", "y"):
            return self.part(m, -1)
        if name == "frame" and self.whole:
            return self.whole
        if name == "dataset":
            return self.base or self
        if name == "indices" and self.base and (table := self.as_table(m)):
            return row_numbers(table.rows)
        return self.parts if name == "tensors" else Unknown(name)

    def item(self, m: Machine, key: Value, site: Site) -> Value:
        if isinstance(key, str):
            return self.attribute(m, key, site)
        return self.changed(lambda table: cutting.pick_rows(m, table, key, site)).parts

    def method(self, call: Call, name: str) -> Value:
        if name in ("take", "skip"):
            bounds = Slice(None, call.arg(0)) if name == "take" else Slice(call.arg(0))
            return Dataset(self.item(call.m, bounds, call.site))
        if name == "map":
            with symbolic_pass(call.m) as loop:
                item = self.each(call.m, loop)
                spread = item.items if isinstance(item, Seq) else [item]
                return Dataset(call.m.call(call.passing(*spread), call.arg(0)))
        return self.part(call.m, -1) if name == "get_label" else self

    def operate(self, m: Machine, node: ast.AST, operands: list[Value], site: Site) -> Value:
        if not isinstance(node, ast.Add):
            return Unknown()
        return m.library.call(Call(m, site, [Seq(operands)]), "torch.utils.data.ConcatDataset")

    def each(self, m: Machine, loop: Loop) -> Value:
        return self.changed(lambda table: table.per_row(loop)).parts

    def as_table(self, m: Machine) -> Table | None:
        return self.part(m, 0)


def _each_table(parts: Value, change: Callable[[Table], Table], depth: int = 0) -> Value:
    if isinstance(parts, Unknown) and parts.table:
        parts = parts.table
    if isinstance(parts, Table):
        return change(parts) if parts.holds_rows else parts
    if isinstance(parts, Seq) and depth < 3:
        return Seq([_each_table(item, change, depth + 1) for item in parts.items], is_tuple=True)
    if isinstance(parts, Mapping) and depth < 3:
        changed = Mapping(parts.exact)
        for symbol, (key, value) in parts.entries.items():
            changed.entries[symbol] = (key, _each_table(value, change, depth + 1))
        return changed
    return parts


def dataset_of(call: Call, source: Value) -> Dataset:
    m = call.m
    if isinstance(source, Dataset):
        return source
    if isinstance(source, Instance):
        dataset = _served_by(call, source)
        table = dataset.as_table(m)
        return dataset.identified(call, (table and table.rows, _recipe_of(source)))
    if isinstance(source, LibraryObject):
        with symbolic_pass(m) as loop:
            return Dataset(source.each(m, loop))
    if isinstance(source, Seq) and not source.is_tuple and source.items and not source.exact:
        return Dataset(_as_tables(m, source.items[0])).identified(call, source)
    return Dataset(_as_tables(m, source)).identified(call, symbol_of(source))


def _served_by(call: Call, source: Instance) -> Dataset:
    m = call.m
    if isinstance(source.stand_in, Dataset) and "__getitem__" not in source.of.attributes:
        return source.stand_in
    is_indexed = source.of.holder_of("__getitem__")
    if is_indexed or source.of.holder_of("__iter__"):
        with symbolic_pass(m) as loop:
            if is_indexed:
                item = m.call_method(call.passing(loop), source, "__getitem__")
            else:
                item = each_of(m, m.call_method(call.passing(), source, "__iter__"), loop)[0]
            _as_tables(m, item)
        if any(base.endswith((".Sequence", ".PyDataset")) for base in source.of.outside_bases):
            item = _each_table(item, partial(_of_every_batch, loop))
        table = Dataset(item).as_table(m)
        if table is not None and table.holds_rows:
            # A generator may pass over any of its rows, as when it deals them out to the sides.
            is_whole = is_indexed or _yields_all(source)
            return Dataset(item) if is_whole else Dataset(item).filtered(call)
    # Where its examples come from is out of sight, but they are the same each time.
    return Dataset(whole_table(m.origin(source, m.guess(Ground.UNSEEN, source.of.name))))


def _of_every_batch(loop: Loop, batch: Table) -> Table:
    """Keras asks for each batch in turn, so `X[i * size : (i + 1) * size]` leaves no row out."""
    (path, *others) = batch.rows
    bounds = path.side if isinstance(path.side, Between) else (None,)
    is_batch = all(loop in dict(getattr(bound, "terms", ())) for bound in bounds)
    return batch.on_rows((path.parent,)) if path.parent and is_batch and not others else batch


def _yields_all(source: Instance) -> bool:
    holder = source.of.holder_of("__iter__")
    node = getattr(holder and holder.attributes["__iter__"], "node", None)
    return node is not None and not any(isinstance(n, ast.If) for n in ast.walk(node))


def _recipe_of(source: Instance) -> Hashable:
    """Equal for `Photos(root, transform=crop)` and `Photos(root)`, if their rows are too."""
    made_with = source.made_with
    if made_with is None or made_with.is_open:
        return source
    given = [*enumerate(made_with.args), *sorted(made_with.kwargs.items())]
    kept = [(key, symbol_of(value)) for key, value in given if not _is_transform(key, value)]
    return source.of, *kept


def _is_transform(parameter: object, value: Value) -> bool:
    return parameter in _SETTINGS or getattr(value, "maker", "").endswith(".Compose")


def _as_tables(m: Machine, parts: Value) -> Value:
    if isinstance(parts, Seq) and parts.exact:
        return Seq([m.as_table(item) for item in parts.items], is_tuple=True)
    return parts if isinstance(parts, Mapping) else m.as_table(parts)


def paired(call: Call) -> Value:
    features = call.table(0, "data", "x")
    labels = call.table(1, "label", "targets", "y")
    parts: list[Value] = [table.copy() for table in (features, labels) if table]
    return Dataset(Seq(parts, is_tuple=True)) if features else Unknown()


def _generated_windows(call: Call) -> Value:
    """Keras's `TimeseriesGenerator` pairs each target with the rows before it."""
    features, labels = call.table(0, "data"), call.table(1, "targets")
    if features is None:
        return Unknown()
    windows = slid(call, features, call.arg(2, "length"), call.arg(4, "stride"), ends_at=-1)
    return _within(
        call, windows, labels, Slice(call.arg(5, "start_index"), call.arg(6, "end_index"))
    )


def windows_from_array(call: Call) -> Value:
    """This one pairs it with the window that starts at its own position."""
    features, labels = call.table(0, "data"), call.table(1, "targets")
    if features is None:
        return Unknown()
    windows = slid(call, features, call.arg(2, "sequence_length"), call.arg(3, "sequence_stride"))
    return _within(
        call, windows, labels, Slice(call.arg(8, "start_index"), call.arg(9, "end_index"))
    )


def _within(call: Call, windows: Table, labels: Table | None, bounds: Slice) -> Value:
    tables = [table for table in (windows, labels) if table]
    return paired(call.passing(*(cutting.pick_rows(call.m, t, bounds, call.site) for t in tables)))


FUNCTIONS: dict[str, FunctionHandler] = {
    **named("DMatrix QuantileDMatrix", paired, "*"),
    **named("lightgbm.Dataset catboost.Pool", paired),
    "*.TimeseriesGenerator": _generated_windows,
    "*.timeseries_dataset_from_array": windows_from_array,
}
