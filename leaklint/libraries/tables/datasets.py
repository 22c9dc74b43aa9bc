"""Features and labels that travel together: data sets, loaders, `DMatrix` and its kin."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from leaklint.domain.rows import Cut, CutKind
from leaklint.domain.site import Site
from leaklint.domain.symbols import Loop, Value
from leaklint.domain.tables import Form, Table
from leaklint.flow.arguments import Call
from leaklint.flow.data import cutting
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.deriving import note_scatter
from leaklint.flow.python.iteration import symbolic_pass
from leaklint.flow.values import Instance, LibraryObject, Mapping, Seq, Slice, Unknown, symbol_of
from leaklint.libraries.handlers import FunctionHandler, named
from leaklint.libraries.series.rolling import slid

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine


class Dataset(LibraryObject):
    def __init__(self, parts: Value, whole: Table | None = None) -> None:
        self.parts = parts
        """A table, or tuples and dicts of tables: what one item looks like."""
        self.whole = whole

    def changed(self, change: Callable[[Table], Table]) -> Dataset:
        return Dataset(_each_table(self.parts, change))

    def split(self, cut: Cut, sides: int = 2) -> list[Value]:
        def side_of(side: int) -> Dataset:
            return self.changed(lambda table: cutting.split(table, cut, sides)[side])

        return [side_of(side) for side in range(sides)]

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
        return self.parts if name == "tensors" else self if name == "dataset" else Unknown(name)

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
    if isinstance(source, Instance) and source.of.holder_of("__getitem__"):
        with symbolic_pass(m) as loop:
            item = m.call_method(call.passing(loop), source, "__getitem__")
            _as_tables(m, item)
        return Dataset(item)
    if isinstance(source, LibraryObject):
        with symbolic_pass(m) as loop:
            return Dataset(source.each(m, loop))
    if isinstance(source, Seq) and not source.is_tuple and source.items and not source.exact:
        source = source.items[0]
    return Dataset(_as_tables(m, source))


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
    return paired(call.passing(windows, labels))


def _windows_from_array(call: Call) -> Value:
    """This one pairs it with the window that starts at its own position."""
    features, labels = call.table(0, "data"), call.table(1, "targets")
    if features is None:
        return Unknown()
    windows = slid(call, features, call.arg(2, "sequence_length"), call.arg(3, "sequence_stride"))
    return paired(call.passing(windows, labels))


def _loader(call: Call) -> Value:
    dataset = dataset_of(call, call.arg(0, "dataset", "tensors"))
    sampler = peek(call.m, call.arg(None, "sampler"))
    if sampler is None or sampler.form is not Form.INDEX:
        return dataset
    return dataset.changed(lambda table: cutting.pick_rows(call.m, table, sampler, call.site))


def _subset(call: Call) -> Value:
    rows = call.arg(1, "indices")
    return Dataset(
        dataset_of(call, call.arg(0)).item(call.m, peek(call.m, rows) or rows, call.site)
    )


def _random_split(call: Call) -> Value:
    dataset, lengths = dataset_of(call, call.arg(0, "dataset")), call.arg(1, "lengths")
    sides = len(lengths.items) if isinstance(lengths, Seq) and lengths.exact else 2
    table, generator = dataset.as_table(call.m), call.arg(2, "generator")
    key = None if generator is None or not table else (table.rows, symbol_of(lengths))
    cut = call.m.cut(CutKind.RANDOM, key, call.site)
    note_scatter(call.m, cut)
    return Seq(dataset.split(cut, sides))


FUNCTIONS: dict[str, FunctionHandler] = {
    **named("DMatrix QuantileDMatrix", paired, "*"),
    **named("lightgbm.Dataset catboost.Pool", paired),
    "*.TimeseriesGenerator": _generated_windows,
    "*.timeseries_dataset_from_array": _windows_from_array,
    **named("DataLoader from_tensor_slices", _loader, "*"),
    "*.TensorDataset": lambda call: dataset_of(call, Seq(call.args, is_tuple=True)),
    "*.Subset": _subset,
    "*.SubsetRandomSampler": lambda call: call.arg(0),
    "*.random_split": _random_split,
}
