"""Hugging Face's `datasets`: a table of examples, and a dict of such tables by split."""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable

from leaklint.domain.site import Site
from leaklint.domain.symbols import Loop, Thing, Value
from leaklint.domain.tables import Column, Form, Table, whole_table
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.cutting import length_of
from leaklint.flow.machine import Machine
from leaklint.flow.python.iteration import items_of, symbolic_pass
from leaklint.flow.text import is_text
from leaklint.flow.values import External, Function, LibraryObject, Mapping, Seq, Unknown, symbol_of
from leaklint.libraries.frameworks.examples import (
    Stream,
    concatenated,
    resampled,
    rows_of,
    sliced,
    stored_rows,
)
from leaklint.libraries.frameworks.metrics import Metric
from leaklint.libraries.handlers import FunctionHandler, named
from leaklint.libraries.tables.storage import file_key, save, stored

_KEEPS_THE_ROWS = frozenset(
    """map cast cast_column class_encode_column with_format set_format with_transform add_column
    set_transform flatten flatten_indices rename_column rename_columns remove_columns
    select_columns to_iterable_dataset to_tf_dataset""".split()  # noqa: SIM905
)
_LEAVE_THE_ROWS = frozenset(
    """split data_files cache_dir token use_auth_token streaming trust_remote_code num_proc features
    keep_in_memory download_mode verification_mode""".split()  # noqa: SIM905
)


class Records(Stream):
    """`datasets.Dataset`. Its parts are one frame."""

    def attribute(self, m: Machine, name: str, site: Site) -> Value:
        return length_of(rows_of(m, self).rows) if name == "num_rows" else Unknown(name)

    def item(self, m: Machine, key: Value, site: Site) -> Value:
        if is_text(key):
            return rows_of(m, self).select([key]).shaped(Form.LIST)
        return super().item(m, key, site)

    def method(self, call: Call, name: str) -> Value:
        if name in _KEEPS_THE_ROWS:
            columns = self._mapped_columns(call) if name == "map" else {}
            return self.changed(lambda table: table.uncertain().with_columns(columns))
        if name == "train_test_split":
            return self._train_test_split(call)
        if name == "shuffle":
            return self.shuffled(_seed(call, 0))
        if name == "sort":
            return self.in_order(("sorted", symbol_of(call.arg(0, "column_names"))))
        if name == "select":
            return self.selected(call, call.arg(0, "indices"))
        if name in ("take", "skip"):
            count = call.arg(0, "n")
            return self.between(call, *((None, count) if name == "take" else (count, None)))
        if name == "shard":
            return self.sharded(call)
        if name in ("to_pandas", "to_polars"):
            return rows_of(call.m, self).shaped(Form.FRAME)
        if name in ("save_to_disk", "to_csv", "to_json", "to_parquet"):
            return save(call, self)
        return self.filtered(call) if name == "filter" else Unknown()

    def _mapped_columns(self, call: Call) -> dict[Hashable, Column]:
        """Those of the dict that the function makes of each example."""
        m, function = call.m, call.arg(0, "function")
        if not isinstance(function, Function):
            return {}
        with symbolic_pass(m) as loop:
            made = m.call(call.passing(self.each(m, loop)), function)
            entries = made.entries.values() if isinstance(made, Mapping) else ()
            return {k: t.blended() for k, v in entries if type(k) is str and (t := peek(m, v))}

    def _train_test_split(self, call: Call) -> Value:
        options = {
            "test_size": call.arg(0, "test_size"),
            "train_size": call.arg(1, "train_size"),
            "shuffle": call.arg(2, "shuffle", default=True),
            "stratify": call.arg(3, "stratify_by_column"),
            "random_state": _seed(call, 4),
        }
        inner = call.passing(self, **options)
        inner.is_open = call.is_open
        sides = items_of(call.m.call(inner, External("sklearn.train_test_split"))) or []
        return Splits(dict(zip(("train", "test"), sides, strict=False)))


def _seed(call: Call, position: int) -> Value:
    seed = call.arg(position, "seed")
    return call.arg(None, "generator") if seed is None else seed


class Splits(LibraryObject):
    """`DatasetDict`. `others` makes the splits of a download, whose names are out of sight."""

    def __init__(
        self, known: dict[Hashable, Value], others: Callable[[Value], Value] | None = None
    ) -> None:
        self._known = known
        self._others = others

    def item(self, m: Machine, key: Value, site: Site) -> Value:
        if symbol_of(key) not in self._known and self._others:
            self._known[symbol_of(key)] = self._others(key)
        return self._known.get(symbol_of(key)) or m.derived("item", self, key)

    def store(self, m: Machine, key: Value, value: Value, site: Site) -> None:
        if isinstance(key, Thing) and symbol_of(key) not in self._known:
            # Any split may have been replaced.
            self._known, self._others = {}, None
        self._known[symbol_of(key)] = value

    def each(self, m: Machine, loop: Loop) -> Value:
        return Unknown(loop=loop)

    def method(self, call: Call, name: str) -> Value:
        m = call.m
        if name in ("pop", "get"):
            return self.item(m, call.arg(0), call.site)
        if name in ("values", "keys", "items", "update"):
            return self._as_dict(call, name)
        if name == "save_to_disk":
            return save(call, self)
        if name not in _KEEPS_THE_ROWS and name not in ("filter", "shuffle", "sort"):
            return Unknown()
        others = self._others
        return Splits(
            {key: m.call_method(call, split, name) for key, split in self._known.items()},
            others and (lambda key: m.call_method(call, others(key), name)),
        )

    def _as_dict(self, call: Call, name: str) -> Value:
        mapping = Mapping()
        if name == "update" or self._others is None:
            mapping.entries = {k: (k, v) for k, v in self._known.items() if isinstance(k, str)}
            result = call.m.call_method(call, mapping, name)
            self._known |= {key: value for key, (_, value) in mapping.entries.items()}
            if not mapping.exact:
                self._known, self._others = {}, None
            return result
        return Unknown()


def _split_of(call: Call, split: Value) -> Records:
    """One whole split of what `load_dataset` is asked for."""
    m, files = call.m, call.arg(3, "data_files")
    if isinstance(files, Mapping) and symbol_of(split) in files.entries:
        files, split = files.entries[symbol_of(split)][1], "train"
    if files is not None and split == "train" and not isinstance(files, Mapping):
        if written := m.as_table(stored(call, files)):
            return Records(written.uncertain()).identified(call, file_key(m, files))
    options = [(k, symbol_of(v)) for k, v in call.kwargs.items() if k not in _LEAVE_THE_ROWS]
    key = (
        *(symbol_of(value) for value in call.args[:3]),
        *sorted(options, key=lambda pair: pair[0]),
        file_key(m, files),
        symbol_of(split),
    )
    origin = stored_rows(call, key, split if files is None or split != "train" else files)
    return Records(whole_table(origin)).identified(call, key)


def _sliced(call: Call, wanted: Value) -> Records:
    return sliced(call, wanted, lambda split: _split_of(call, split))


def _load_dataset(call: Call) -> Value:
    wanted = call.arg(4, "split")
    if wanted is None:
        return Splits({}, lambda split: _split_of(call, split))
    if isinstance(wanted, Mapping):
        return Splits({key: _sliced(call, text) for key, (_, text) in wanted.entries.items()})
    listed = items_of(wanted)
    return _sliced(call, wanted) if listed is None else Seq([_sliced(call, w) for w in listed])


def _from_table(call: Call) -> Value:
    source = call.arg(0, "df", "mapping")
    table = call.m.as_table(source)
    return Records(table.shaped(Form.FRAME)).identified(call, source) if table else Unknown()


def _dataset_dict(call: Call) -> Value:
    mapping = call.m.call(call, External("builtins.dict"))
    if not isinstance(mapping, Mapping) or not mapping.exact:
        return Unknown()
    return Splits({key: value for key, (_, value) in mapping.entries.items()})


def _concatenation(call: Call) -> Value:
    given = items_of(call.arg(0, "dsets", "datasets")) or []
    parts = [part for part in given if isinstance(part, Records)]
    if not parts or len(parts) < len(given):
        return Unknown()
    return parts[0] if call.arg(3, "axis") == 1 else concatenated(call, parts)


def _interleaving(call: Call) -> Value:
    """It stops when one source runs out, or else starts the shorter ones again."""
    whole = _concatenation(call.passing(call.arg(0, "datasets")))
    if not isinstance(whole, Records):
        return whole
    whole = whole.in_order(None)
    strategy = call.arg(5, "stopping_strategy")
    return resampled(call, whole) if strategy == "all_exhausted" else whole


def adopted(call: Call, table: Table, name: str) -> Value:
    targets = getattr(call.m.statement, "targets", [None])
    if (
        isinstance(targets[0], ast.Tuple)
        and getattr(call.m.statement, "value", 0) is call.site.node
    ):
        return None  # another class's, since this one gives a dict
    return Records(table.shaped(Form.FRAME)).identified(call).method(call, name)


_FUNCTIONS: dict[str, FunctionHandler] = {
    **named("from_pandas from_polars from_dict from_list", _from_table),
    "DatasetDict": _dataset_dict,
    "concatenate_datasets": _concatenation,
    "interleave_datasets": _interleaving,
    "load_dataset": _load_dataset,
    "load_metric": Metric,
    "load_from_disk": lambda call: stored(call, call.arg(0, "dataset_path")) or Unknown(),
}


def handler_for(parts: list[str]) -> FunctionHandler | None:
    return _FUNCTIONS.get(parts[-1])
