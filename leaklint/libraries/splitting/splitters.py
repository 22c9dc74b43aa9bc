"""`train_test_split`, and the objects whose `split` gives row numbers."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from leaklint.domain.rows import Cut, CutKind
from leaklint.domain.site import Site
from leaklint.domain.symbols import Loop, Value
from leaklint.domain.tables import Table, row_numbers
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek, with_rows
from leaklint.flow.data.cutting import rows_counted_by, split
from leaklint.flow.data.deriving import is_shuffled, note_scatter
from leaklint.flow.data.handovers import hand_over
from leaklint.flow.python.iteration import Range
from leaklint.flow.values import LibraryObject, Seq, Unknown, symbol_of
from leaklint.libraries.estimators.classes import FOLD_SPLITTERS, SHUFFLE_SPLITTERS
from leaklint.libraries.handlers import FunctionHandler
from leaklint.libraries.tables.datasets import Dataset
from leaklint.libraries.tables.grouping import keys_of
from leaklint.libraries.tables.sampling import numbers_for, seed_of

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine


def train_test_split(call: Call, *, is_by_row: bool = False) -> Value:
    """Only scikit-learn's is sure to draw row by row. Its namesakes may split by date."""
    m = call.m
    arrays = call.args or [call.kwargs[name] for name in ("X", "y") if name in call.kwargs]
    tables = [
        numbers_for(call, value.stop) if isinstance(value, Range) else m.as_table(value)
        for value in arrays
    ]
    first = next((with_rows(m, table) for table in tables if table), None)
    if first is None or (call.is_open and not call.args):
        return Unknown()
    seed, shuffles = seed_of(call), call.arg(None, "shuffle", default=True)
    sizes = tuple(symbol_of(call.kwargs.get(name)) for name in ("test_size", "train_size"))
    is_stratified = call.arg(None, "stratify") is not None
    # Arguments out of sight may hold a seed, and two such calls may then draw the same rows.
    # `train_test_split(X, **options)`
    is_repeatable = seed is not None or shuffles is False or call.is_open
    key = (first.rows, first.order, seed, sizes, is_stratified) if is_repeatable else None
    cut = m.cut(CutKind.FLAG if shuffles is False else CutKind.RANDOM, key, call.site)
    follows_seeding = seed is None and m.notes.pop("seeded", False)
    cut.seed = cut if call.is_open or follows_seeding else seed
    if is_by_row and (is_shuffled(first) or (shuffles is True and not call.is_open)):
        note_scatter(m, cut)
    parts: list[Value] = []
    for value, table in zip(arrays, tables, strict=True):
        if isinstance(value, Dataset):
            parts.extend(value.split(cut))
        else:
            parts += split(with_rows(m, table), cut) if table else [Unknown(), Unknown()]
    if len(parts) == 4 and isinstance(X := parts[0], Table) and isinstance(y := parts[2], Table):
        m.record.split_pairs[X.rows] = X.copy(), y.copy()
    return Seq(parts)


def note_scheme(call: Call, cut: Cut, splitter: str, groups: Value, labels: Value) -> None:
    """Which splitter makes a cut, and whether it keeps the groups that it is given together."""
    is_known = splitter in FOLD_SPLITTERS or splitter in SHUFFLE_SPLITTERS
    cut.splitter = splitter if is_known else ""
    if is_known and "Group" not in splitter and splitter != "TimeSeriesSplit":
        note_scatter(call.m, cut, "scored by plain folds" if cut.is_folds else "split at random")
    if groups is None:
        return
    if not is_known or "Group" in splitter:
        cut.columns = keys_of(call.m, groups)
    # A parameter that is merely passed on may well be None, and labels are no groups.
    elif groups is not labels and (peek(call.m, groups) or getattr(groups, "is_made", False)):
        cut.ignored_groups = call.m.calls


class Folds(LibraryObject):
    """What `split` gives: pairs of row numbers."""

    truth = None

    def __init__(self, numbers: Table, cut: Cut) -> None:
        self.numbers, self.cut = numbers, cut

    def each(self, m: Machine, loop: Loop) -> Value:
        self.cut.loop = loop
        return self._one()

    def _one(self) -> Value:
        return Seq(list(split(self.numbers, self.cut)), is_tuple=True)

    def item(self, m: Machine, key: Value, site: Site) -> Value:
        return self._one()

    def method(self, call: Call, name: str) -> Value:
        return self._one()

    def unpack(self, m: Machine, count: int) -> list[Value] | None:
        return [self._one() for _ in range(count)]


class Splitter(LibraryObject):
    def __init__(self, name: str, call: Call) -> None:
        self.name = name
        self.built = call
        self.count = call.arg(0, "n_splits")
        self.is_listed = True

    def _folds(self, call: Call, table: Table) -> Folds:
        is_single = self.count == 1 and self.name not in FOLD_SPLITTERS
        seed = seed_of(self.built)
        if not self.is_listed:
            hand_over(call.passing(table), self.name)
        groups = call.arg(2, "groups")
        key = (self.name, table.rows, table.order, symbol_of(self.count), seed, symbol_of(groups))
        cut = call.m.cut(CutKind.RANDOM if is_single else CutKind.FOLD, key, call.site)
        cut.seed = seed
        note_scheme(call, cut, self.name, groups, call.arg(1, "y"))
        return Folds(row_numbers(table.rows), cut)

    def method(self, call: Call, name: str) -> Value:
        if name != "split":
            return Unknown()
        table, labels = call.table(0, "X"), peek(call.m, call.arg(1, "y"))
        if (table is None or not table.rows) and labels is not None:
            table = labels
        return self._folds(call, with_rows(call.m, table)) if table else Unknown()

    def each(self, m: Machine, loop: Loop) -> Value:
        """Early scikit-learn gave a splitter the labels or a length, and looped over it."""
        source = self.built.arg(0, "y", "n")
        if peek(m, source) is None and not rows_counted_by(source):
            return Unknown()
        return self._folds(self.built, numbers_for(self.built, source)).each(m, loop)


def _note_seed(call: Call) -> Value:
    """Two splits with no seed of their own may be the same if each follows `np.random.seed(0)`."""
    call.m.notes["seeded"] = True
    return None


FUNCTIONS: dict[str, FunctionHandler] = {
    "*.train_test_split": train_test_split,
    "sklearn.train_test_split": partial(train_test_split, is_by_row=True),
    "numpy.seed": _note_seed,
}
