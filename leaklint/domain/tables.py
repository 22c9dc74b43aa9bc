"""Tables: rows, and for each column the steps that shaped it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from enum import Enum, IntEnum, auto
from typing import NamedTuple

from leaklint.domain.derivation import Derivation, Mix, Pick, Veil, possibly, together
from leaklint.domain.keying import UNKEYED
from leaklint.domain.order import Order, Sorting
from leaklint.domain.rows import Cut, Path, Rows, Side
from leaklint.domain.symbols import Loop, Thing

MOST_COLUMNS = 200
MOST_ORIGINS = 64
_NONE: frozenset[Hashable] = frozenset()
# `Column(...)` takes twice as long, for its call into Python.
_new = tuple.__new__


class Form(Enum):
    FRAME = auto()
    SERIES = auto()
    ARRAY = auto()
    LIST = auto()
    INDEX = auto()
    """Row numbers or labels, which pick rows of other tables."""


class Retains(IntEnum):
    """Which of its columns a table still has, for all that it is not `exact`."""

    UNKNOWN = 0
    READ_SINCE = 1
    """Unseen code gave it back, and so it has whichever columns were later read from it."""
    NUMBERS = 2
    LISTED = 3
    """Every column that is not `dropped`, if the keys of those are known."""


class Column(NamedTuple):
    steps: int = 0
    identity: Hashable = None
    """Shared by columns that hold the same values, however they are encoded."""
    origins: frozenset[Hashable] = _NONE
    """The names of the columns that it was computed from."""
    flags: tuple[tuple[Path, Hashable], ...] = ()
    """The constant that it holds in each part of a stack."""
    made: Derivation = None

    def plus(self, steps: int) -> Column:
        return _new(Column, (self.steps | steps, self[1], self[2], self[3], self[4]))

    def made_as(self, made: Derivation) -> Column:
        return _new(Column, (self[0], self[1], self[2], self[3], made))


def blend(columns: Iterable[Column]) -> Column:
    """One column computed from several."""
    steps, origins, parts = 0, _NONE, []
    for column in columns:
        steps |= column.steps
        parts.append(column.made)
        if column.origins and len(origins) < MOST_ORIGINS:
            origins |= column.origins
    return _new(Column, (steps, None, origins, (), together(parts)))


def is_known(key: Hashable) -> bool:
    """Whether a column key is a name; any other key may stand for any of the columns."""
    return isinstance(key, str)


class Affixed(Thing):
    """The key of new columns whose names are known at most by their ends, as after `add_suffix`."""

    def __init__(self, prefix: str = "", suffix: str = "") -> None:
        self.prefix, self.suffix = prefix, suffix

    def around(self, name: Hashable) -> str:
        return f"{self.prefix}{name}{self.suffix}"

    def rules_out(self, key: Hashable) -> bool:
        return type(key) is str and not (key.startswith(self.prefix) and key.endswith(self.suffix))


class Table(Thing):
    """A frame, an array, a column or a statistic.

    The object is the box that aliases share, and `become` changes it in place. Its fields are
    replaced and never changed, so a `copy` is a snapshot.
    """

    __slots__ = (
        "added",
        "columns",
        "condition",
        "dropped",
        "exact",
        "form",
        "group_keys",
        "is_summary",
        "keying",
        "loop",
        "order",
        "owner",
        "rest",
        "retains",
        "rows",
    )

    def __init__(
        self,
        rows: Rows,
        rest: Column | None = None,
        columns: dict[Hashable, Column] | None = None,
    ) -> None:
        self.rows = rows
        self.columns = columns or {}
        self.rest = rest
        """Stands for every column that is not named in `columns` or `dropped`."""
        self.dropped = _NONE
        self.exact = True
        """False after a choice of columns that is out of sight: any of them may be gone."""
        self.retains = Retains.UNKNOWN
        self.added = _NONE
        """Columns that were assigned since the last choice out of sight, and so are there."""
        self.form = Form.FRAME
        self.is_summary = False
        """A statistic, or a table of them: it lends its steps to other rows."""
        self.order: Order | None = None
        """Set by a shuffle or a sort, after which positions mean other rows."""
        self.loop: Loop | None = None
        """While this loop runs, the value is one row at a time."""
        self.group_keys: frozenset[Hashable] | None = None
        """Set where the value is one group at a time."""
        self.keying = UNKEYED
        self.condition: tuple[tuple[Cut, Side], ...] = ()
        """As a mask: the sides that it picks."""
        self.owner: tuple[Table, Hashable] | None = None
        """The table and key that a change in place writes back to."""

    def copy(self) -> Table:
        twin = Table.__new__(Table)
        twin.owner = None
        twin.become(self)
        return twin

    def become(self, other: Table) -> None:
        self.rows = other.rows
        self.columns = other.columns
        self.rest = other.rest
        self.dropped = other.dropped
        self.exact = other.exact
        self.retains = other.retains
        self.added = other.added
        self.form = other.form
        self.is_summary = other.is_summary
        self.order = other.order
        self.loop = other.loop
        self.group_keys = other.group_keys
        self.keying = other.keying
        self.condition = other.condition

    @property
    def is_row(self) -> bool:
        return self.loop is not None and self.loop.active

    @property
    def holds_rows(self) -> bool:
        return bool(self.rows) and not self.is_summary

    @property
    def steps(self) -> int:
        steps = self.rest.steps if self.rest else 0
        if self.columns:
            for column in self.columns.values():
                steps |= column.steps
        return steps

    @property
    def only_column(self) -> Column | None:
        if self.rest is None and len(self.columns) == 1:
            return next(iter(self.columns.values()))
        return None

    def every_column(self) -> list[Column]:
        return [*self.columns.values(), self.rest] if self.rest else [*self.columns.values()]

    def blended(self) -> Column:
        if column := self.only_column:
            return column
        column = blend(self.every_column())
        if self.exact:
            return column
        # After `df[names]`, no one column is known to be among those that it is computed from.
        return Column(column.steps, made=self.derivation())

    def derivation(self) -> Derivation:
        """How its values were made, whichever column they are in."""
        parts = [column.made for column in self.every_column()]
        if self.exact or (len(parts) == 1 and (not self.rest or type(parts[0]) is Pick)):
            return together(parts)
        return Veil(tuple(dict.fromkeys(parts)))

    @property
    def retained(self) -> Retains:
        return Retains.LISTED if self.exact else self.retains

    def on_rows(self, rows: Rows) -> Table:
        twin = self.copy()
        twin.rows = rows
        return twin

    def distinct_in(self, keys: Iterable[Hashable]) -> Table:
        twin = self.copy()
        twin.keying = self.keying._replace(distinct=frozenset(keys))
        return twin

    def shaped(self, form: Form) -> Table:
        twin = self.copy()
        twin.form = form
        return twin

    def converted(self, form: Form) -> Table:
        """Row numbers stay row numbers, in an array or a list."""
        return self.copy() if self.form is Form.INDEX else self.shaped(form)

    def reordered(self, key: Hashable = None, sorting: Sorting = Sorting.UNRELATED) -> Table:
        twin = self.copy()
        twin.order = Order(object() if key is None else hash((self.order, key)), sorting)
        return twin

    def per_row(self, loop: Loop) -> Table:
        twin = self.copy()
        if not self.is_row:
            twin.loop = loop
        return twin

    def uncertain(self, retains: Retains = Retains.UNKNOWN) -> Table:
        twin = self.copy()
        twin.exact, twin.retains = False, min(retains, self.retained)
        if retains is Retains.NUMBERS and twin.retains is Retains.READ_SINCE:
            twin.retains = Retains.UNKNOWN
        twin.added = self.added if retains is Retains.LISTED else _NONE
        return twin

    def mapped(self, change: Callable[[Column], Column]) -> Table:
        twin = self.copy()
        if self.columns:
            twin.columns = {key: change(column) for key, column in self.columns.items()}
        twin.rest = self.rest and change(self.rest)
        twin.condition = ()
        return twin

    def plus(self, steps: int) -> Table:
        """The same table with `steps` in every column."""
        if not steps:
            return self.copy()
        if not self.columns:
            twin = self.copy()
            twin.rest, twin.condition = self.rest.plus(steps) if self.rest else Column(steps), ()
            return twin
        # Masks can be thousands of bits wide, so columns that share one keep sharing it.
        wider: dict[int, int] = {}
        return self.mapped(
            lambda c: _new(Column, (wider.setdefault(c[0], c[0] | steps), c[1], c[2], c[3], c[4]))
        )

    def minus(self, steps: int) -> Table:
        return self.mapped(lambda column: column._replace(steps=column.steps & ~steps))

    def recomputed(self) -> Table:
        """Its columns hold other values now, each computed from the one that was there."""
        return self.mapped(lambda c: Column(c.steps, object(), c.origins, (), c.made))

    def derived(self, change: Callable[[Derivation], Derivation]) -> Table:
        twin = self.mapped(lambda column: column.made_as(change(column.made)))
        twin.condition = self.condition
        return twin

    def as_loaded(self) -> Table:
        """Each column is a source of its own, as the totals of a `groupby` are."""
        twin, origin = self.copy(), self.rows[0].origin if self.rows else None
        twin.columns = {key: c.made_as(Pick(origin, key)) for key, c in self.columns.items()}
        twin.rest = self.rest and self.rest.made_as(origin)
        return twin

    def veiled(self, *, keeps_leads: bool = True) -> Table:
        """Which rows each column now reads is out of sight."""
        return self.derived(lambda made: Veil((made,), keeps_leads=keeps_leads))

    def through_unseen_code(self, mark: int) -> Table:
        """As `recomputed`, `veiled`, `plus` and `uncertain` in turn, with one copy for all."""

        def changed(column: Column) -> Column:
            made = Veil((column.made,), keeps_leads=False)
            return _new(Column, (column.steps | mark, object(), column.origins, (), made))

        twin = self.mapped(changed)
        if not twin.columns and twin.rest is None:
            twin.rest = Column(mark)
        twin.exact, twin.retains, twin.added = False, Retains.READ_SINCE, _NONE
        return twin

    def holding(self, rest: Column | None, columns: dict[Hashable, Column] | None = None) -> Table:
        """The same rows with other columns."""
        twin = self.copy()
        twin.columns, twin.rest = columns or {}, rest
        twin.dropped, twin.added, twin.exact, twin.condition = _NONE, _NONE, True, ()
        return twin

    def merged(self, steps: int = 0) -> Table:
        """Every output column depends on every input column."""
        column = blend(self.every_column())
        made = Mix((column.made if self.exact else self.derivation(),))
        made.merges = True
        origins = column.origins if self.exact or self.only_column else _NONE
        return self.holding(Column(column.steps | steps, object(), origins, (), made))

    def column(self, key: Hashable) -> Column:
        found = self.columns.get(key)
        if found is None and self.rest is not None:
            identity = (self.rest.identity, key) if self.rest.identity else None
            made = Pick(self.rest.made, key)
            found = Column(self.rest.steps, identity, self.rest.origins | {key}, (), made)
        elif found is None:
            found = blend(self.columns.values())
            is_key = self.is_summary and self.rows
            # Under a name out of sight, it is one of the listed columns.
            parts = (found.made,) if self.only_column and not is_known(key) else (found.made, None)
            missing = Pick(self.rows[0].origin, key) if is_key else Veil(parts)
            return Column(found.steps, (None, key), found.origins, (), missing)
        unnamed = []
        for other, column in self.columns.items():
            if type(other) is not str and other != key:
                if type(other) is Affixed and key in self.columns:
                    continue
                if isinstance(other, Thing) and other.rules_out(key):
                    continue
                found = found.plus(column.steps)
                unnamed.append(column.made)
        if unnamed and key not in self.columns:
            return found.made_as(Mix((found.made, possibly(unnamed))))
        return found

    def select(self, keys: Iterable[Hashable]) -> Table:
        return self.holding(None, {key: self.column(key) for key in keys})

    def drop(self, keys: Iterable[Hashable]) -> Table:
        gone = frozenset(keys)
        twin = self.copy()
        twin.columns = {key: column for key, column in self.columns.items() if key not in gone}
        twin.dropped = self.dropped | gone
        twin.exact = self.exact and len(twin.dropped) < MOST_COLUMNS and all(map(is_known, gone))
        twin.retains = self.retained
        twin.added = self.added if self.added and all(map(is_known, gone)) else _NONE
        if len(twin.dropped) >= MOST_COLUMNS:
            twin.dropped, twin.retains = gone, Retains.UNKNOWN
        return twin

    def with_columns(self, columns: dict[Hashable, Column]) -> Table:
        twin = self.copy()
        twin.columns = {**self.columns, **columns}
        twin.condition = ()
        if not self.exact and len(self.added) < MOST_COLUMNS:
            twin.added = self.added.union(columns)
        if self.dropped:
            twin.dropped = self.dropped.difference(columns)
        if len(twin.columns) > MOST_COLUMNS:
            named = list(twin.columns.items())
            kept = MOST_COLUMNS // 2
            twin.rest = blend([twin.rest or Column(), *(column for _, column in named[:-kept])])
            # As a mixture they are read once, and not again for each name that is asked for.
            mixture = Mix((Veil((twin.rest.made, None)),))
            mixture.merges = True
            twin.rest = twin.rest.made_as(mixture)
            twin.columns, twin.exact, twin.retains = dict(named[-kept:]), False, Retains.UNKNOWN
        return twin


def statistic(steps: int, origins: frozenset[Hashable] = _NONE) -> Table:
    """A value that has steps and no rows."""
    table = Table((), Column(steps, None, origins))
    table.is_summary = True
    return table


def whole_table(origin: Path) -> Table:
    return Table((origin,), Column(0, origin, made=origin))


def row_numbers(rows: Rows) -> Table:
    return Table(rows).shaped(Form.INDEX)
