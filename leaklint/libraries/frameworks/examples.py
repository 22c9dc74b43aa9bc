"""What the frameworks' data sets have in common: where they come from, and picking from them."""

from __future__ import annotations

import copy
import re
from collections.abc import Callable, Hashable
from itertools import permutations
from typing import Self, TypeVar

from leaklint.domain.basis import Ground, Provenance
from leaklint.domain.marks import MarkKind
from leaklint.domain.overlap import contains
from leaklint.domain.rows import CutKind, Path
from leaklint.domain.steps import Kind, Learner
from leaklint.domain.symbols import CLOCK, Thing, Value
from leaklint.domain.tables import Form, Table, whole_table
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.combining import stack
from leaklint.flow.data.cutting import pick_rows
from leaklint.flow.data.deriving import note_scatter
from leaklint.flow.guesses.sides import guess_side_of_file
from leaklint.flow.machine import Machine
from leaklint.flow.python.iteration import Range, items_of
from leaklint.flow.text import hint_of
from leaklint.flow.values import Seq, Slice, Unknown, symbol_of
from leaklint.libraries.step_making import learn
from leaklint.libraries.tables.datasets import Dataset

_Set = TypeVar("_Set", bound=Dataset)


def stored_rows(call: Call, key: tuple[Hashable, ...], side: Value) -> Path:
    """`side` is the flag, the split's name or the folder that the rows were asked for by."""
    m = call.m
    # Two values that are out of sight may be equal, so their rows are not known to be apart.
    is_vague = any(isinstance(part, Thing) for part in (*key, side))
    origin = m.origin(key, m.guess(Ground.UNSEEN) if is_vague else None)
    origin.provenance = origin.provenance or Provenance(call.site, "", hint_of(call.arg(0)))
    if isinstance(side, bool):
        origin.show_role("train" if side else "test")
    else:
        guess_side_of_file(m, origin, side)
    return origin


def stored_examples(call: Call, key: tuple[Hashable, ...], side: Value) -> Dataset:
    """Pairs of an input and a label, from a folder or a download."""
    whole = whole_table(stored_rows(call, key, side))
    features = whole.drop(["target"]).shaped(Form.ARRAY)
    labels = whole.select(["target"]).shaped(Form.SERIES)
    return Dataset(Seq([features, labels], is_tuple=True)).identified(call, key)


def _as_slice(rows: Value) -> Slice | None:
    if isinstance(rows, Range):
        return Slice(rows.start, rows.stop, rows.step)
    return rows if isinstance(rows, Slice) else None


def picked(call: Call, dataset: _Set, rows: Value) -> _Set:
    """The examples that a range, or a list of row numbers, picks."""
    m = call.m
    key: Value = _as_slice(rows)
    if key is None:
        numbers = peek(m, rows)
        is_followed = numbers is not None and numbers.form is Form.INDEX
        key = numbers if is_followed else m.derived("picked", rows)
    return dataset.changed(lambda table: pick_rows(m, table, key, call.site)).identified(call)


def concatenated(call: Call, datasets: list[_Set]) -> _Set:
    m, first = call.m, datasets[0]
    columns = [items_of(dataset.parts) or [dataset.parts] for dataset in datasets]
    stacks: list[Value] = []
    for position in (0, -1)[: min(map(len, columns))]:
        tables = [table for parts in columns if (table := peek(m, parts[position]))]
        stacks += [stack(tables)] if tables else []
    parts = Seq(stacks, is_tuple=True) if len(stacks) != 1 else stacks[0]
    whole = first.having(parts).identified(call)
    is_repeated = any(_holds(m, one, other) for one, other in permutations(datasets[:8], 2))
    return resampled(call, whole) if is_repeated else whole


def _holds(m: Machine, whole: Dataset, part: Dataset) -> bool:
    """Equal rows do not show it for a class of the user's, which may filter them out of sight."""
    ours, theirs = rows_of(m, whole), rows_of(m, part)
    is_one_set = ours.steps & theirs.steps & m.ledger.mask_of(MarkKind.EXAMPLES)
    if not (is_one_set or part.base is whole or isinstance(whole, Stream)):
        return False
    return any(contains(path, other) for path in ours.rows for other in theirs.rows)


def resampled(call: Call, dataset: _Set) -> _Set:
    """This call serves some of its examples more than once."""
    callee = getattr(call.site.node, "func", None)
    name = getattr(callee, "attr", None) or getattr(callee, "id", "+")
    step = learn(call, Kind.RESAMPLE, rows_of(call.m, dataset), Learner(name))
    return dataset.changed(lambda table: table.plus(step.bit))


class Stream(Dataset):
    """Examples in an order, from which `take`, `skip` and their kin pick by position."""

    _shuffle: tuple[Hashable] | None = None
    """The seed of the shuffle that decides the positions."""
    _reshuffles = False
    _repeated_by: Call | None = None

    def repeated(self, call: Call) -> Self:
        """That is harmless, unless positions are then picked from it."""
        twin = self.in_order("repeated")
        twin._repeated_by = call
        return twin

    def shuffled(self, seed: Value, *, on_each_pass: bool = False) -> Self:
        key = None if seed is None else ("seed", symbol_of(seed))
        twin = self.in_order(key)
        twin._shuffle, twin._reshuffles = (symbol_of(seed),), self._reshuffles or on_each_pass
        return twin

    def in_order(self, key: Hashable) -> Self:
        """Positions mean something else from here on. With no key, unlike any others."""
        key = next(CLOCK) if key is None else key
        return self.changed(lambda table: table.reordered(key))

    def settled(self) -> Self:
        """Every pass now meets the same examples in the same order."""
        twin = copy.copy(self)
        twin._reshuffles = False
        return twin

    def between(self, call: Call, start: Value, stop: Value) -> Self:
        # Each pass of `take` and of `skip` draws an order of its own.
        source = self.shuffled(None) if self._reshuffles else self
        if self._repeated_by:
            source = resampled(self._repeated_by, source)
        part = picked(call, source, Slice(start, stop))
        whole, table = source.as_table(call.m), part.as_table(call.m)
        if source._shuffle and whole and table and whole.rows != table.rows:
            if (cut := table.rows[0].cut) and cut.kind is CutKind.RANGE:
                cut.by_chance, cut.seed = True, source._shuffle[0]
                note_scatter(call.m, cut)
        part._shuffle = part._repeated_by = None
        return part

    def selected(self, call: Call, rows: Value) -> Self:
        bounds = _as_slice(rows)
        if bounds is not None and bounds.step in (None, 1):
            return self.between(call, bounds.start, bounds.stop)
        return picked(call, self, rows)

    def sharded(self, call: Call) -> Self:
        count, index = call.arg(0, "num_shards"), call.arg(1, "index")
        if not isinstance(index, int):
            return self.filtered(call)
        return picked(call, self, Slice(index, None, count))


_SLICED = re.compile(r"\s*([\w.-]+)(?:\[(-?\d+)?(%?):(-?\d+)?(%?)\])?\s*")
_Stream = TypeVar("_Stream", bound=Stream)


def sliced(call: Call, wanted: Value, split_of: Callable[[Value], _Stream]) -> _Stream:
    """`"train[:80%]+validation"`, as Hugging Face and TensorFlow Datasets both spell it."""
    pieces = [_SLICED.fullmatch(text) for text in wanted.split("+")] if type(wanted) is str else []
    if not pieces or not all(pieces):
        return split_of(wanted if isinstance(wanted, Thing) else Unknown())
    parts = []
    for name, start, in_shares, stop, also in (piece.groups() for piece in pieces if piece):
        part = split_of(name)
        bounds = [None if bound is None else int(bound) for bound in (start, stop)]
        if in_shares or also:
            part = part.in_order("per cent")
            bounds = [bound + 100 if bound and bound < 0 else bound for bound in bounds]
        parts.append(part.between(call, *bounds) if any(bounds) else part)
    return parts[0] if len(parts) == 1 else concatenated(call, parts)


def rows_of(m: Machine, dataset: Dataset) -> Table:
    return dataset.as_table(m) or Table(())
