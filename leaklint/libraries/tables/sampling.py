"""Drawing and shuffling rows."""

from __future__ import annotations

import re
from collections.abc import Hashable
from functools import lru_cache, partial

from leaklint.domain.basis import Provenance
from leaklint.domain.derivation import NOISE
from leaklint.domain.order import Sorting
from leaklint.domain.rows import CutKind, narrow
from leaklint.domain.site import Site
from leaklint.domain.steps import Kind, Trait
from leaklint.domain.symbols import CLOCK, Thing, Value
from leaklint.domain.tables import Column, Form, Table, row_numbers
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek, vague_origin
from leaklint.flow.data.combining import note_trait
from leaklint.flow.data.cutting import (
    less_a_few,
    numbers_up_to,
    pick_rows,
    rows_counted_by,
    some_of,
)
from leaklint.flow.data.deriving import note_scatter
from leaklint.flow.machine import Machine
from leaklint.flow.values import External, LibraryObject, Method, Seq, Slice, Unknown, symbol_of
from leaklint.libraries.handlers import FunctionHandler, named
from leaklint.libraries.step_making import learn, spelled
from leaklint.libraries.tables.column_methods import renumbered
from leaklint.libraries.tables.indexing import Shape


class Generator(LibraryObject):
    """`default_rng(0)`. Unlike its seed, it draws other rows each time that it is used."""

    def __init__(self, seed: Hashable) -> None:
        self.seed = seed
        self.uses = 0

    def next_seed(self) -> Hashable:
        self.uses += 1
        return self.seed if self.seed is None or self.uses == 1 else hash((self.seed, self.uses))

    def attribute(self, m: Machine, name: str, site: Site) -> Value:
        return Method(self, name)

    def method(self, call: Call, name: str) -> Value:
        self.uses += 1
        return call.m.library.call(call, f"numpy.random.{name}")


def seed_of(call: Call) -> Hashable:
    seed = call.arg(None, "random_state", "seed")
    return seed.next_seed() if isinstance(seed, Generator) else symbol_of(seed)


_SEEDING = r"(?i)seed|state$|reproduc|determin"


def note_seeding(m: Machine, qualified: str) -> None:
    """Any library's call, listed or not, that may make a later shuffle repeat an earlier one."""
    name = qualified.rpartition(".")[2]
    if name in ("Generator", "Random", "RandomState", "default_rng"):
        m.notes[Generator] = True
        m.seedings += 1
    elif _seeds(name):
        m.seedings += 1


@lru_cache(maxsize=4096)
def _seeds(name: str) -> bool:
    return re.search(_SEEDING, name) is not None


def _stream(m: Machine) -> int | None:
    """None once the code has generators of its own, since two of those may run in step."""
    return None if Generator in m.notes else m.seedings


def _in_drawn_order(call: Call, table: Table, key: Hashable = None) -> Table:
    seed = seed_of(call)
    shuffled = table.reordered(key if seed is None else seed, Sorting.SHUFFLED)
    if shuffled.order and seed is None and not (call.is_open or "generator" in call.kwargs):
        shuffled.order = shuffled.order._replace(stream=_stream(call.m))
    return shuffled


def draw(call: Call, table: Table, size: Value, replace: Value, maker: str) -> Table:
    if not table.holds_rows or table.is_row:
        return table.copy()
    seed = seed_of(call)
    if isinstance(replace, Thing):
        return some_of(call.m, table, call.site).reordered(None, Sorting.SHUFFLED)
    if replace:
        # Some rows are never drawn, and those may serve as held-out ones.
        # `bag = df.sample(frac=1, replace=True); rest = df.drop(bag.index)`
        drawn = table.on_rows(narrow(table.rows, call.m.cut(CutKind.OPAQUE, None, call.site), 0))
        step = learn(call, Kind.RESAMPLE, drawn, spelled(call, maker, is_method=maker == "sample"))
        if size in (None, 1.0) or rows_counted_by(size) == table.rows:
            step.traits.add(Trait.KEEPS_COUNT)
        return drawn.plus(step.bit).reordered(None, Sorting.SHUFFLED)
    key = None if seed is None else (table.rows, table.order, seed, symbol_of(size))
    cut = call.m.cut(CutKind.RANDOM, key, call.site)
    cut.seed = seed
    note_scatter(call.m, cut)
    return table.on_rows(narrow(table.rows, cut, 0)).reordered(key, Sorting.SHUFFLED)


def sample(call: Call, table: Table) -> Value:
    share, replace = call.arg(1, "frac", "fraction"), call.arg(2, "replace", "with_replacement")
    size = call.arg(0, "n")
    if call.arg(None, "axis") in (1, "columns"):
        return table.uncertain()
    if not replace and (share == 1 or rows_counted_by(size) == table.rows):
        return table.copy() if call.arg(None, "shuffle") is False else _in_drawn_order(call, table)
    if call.arg(None, "weights") is not None:
        # A row of no weight is never drawn.
        table = less_a_few(call.m, table, call.site)
    drawn = draw(call, table, share if size is None else size, replace, "sample")
    return renumbered(call, drawn) if call.arg(None, "ignore_index") is True else drawn


def _together(call: Call, first: Table) -> Value:
    """Every argument gets the rows and the order of the first."""
    others = [call.m.as_table(value) for value in call.args[1:]]
    parts: list[Value] = [first]
    for other in others:
        part = other.on_rows(first.rows) if other else None
        if part is not None:
            part.order = first.order
        parts.append(part)
    return Seq(parts) if others else first


def _resample(call: Call) -> Value:
    table = call.table(0)
    if table is None:
        return Unknown()
    replace = call.arg(None, "replace", default=True)
    return _together(call, draw(call, table, call.arg(None, "n_samples"), replace, "resample"))


def _shuffled(call: Call) -> Value:
    table = call.table(0)
    if table is None:
        return Unknown()
    shuffled = _in_drawn_order(call, table)
    first = Slice(None, call.arg(None, "n_samples"))
    return _together(call, pick_rows(call.m, shuffled, first, call.site))


def _fewer_of_a_class(call: Call) -> Value:
    table, labels = call.table(0, "X"), call.arg(1, "y")
    return _together(call.passing(table, labels), table.reordered()) if table else Unknown()


def _shuffle_in_place(call: Call) -> Value:
    if type(listed := call.arg(0)) is Unknown and listed.parent:
        call.m.as_table(listed)
    _shuffle(call, listed, ("in place", next(CLOCK)))
    return None


def _shuffle(call: Call, value: Value, key: Hashable, depth: int = 0) -> None:
    """A list that a loop has filled keeps its order in its items, which may be `(x, y)` pairs."""
    if isinstance(value, Seq) and depth < 2 and (depth or not value.exact):
        for item in value.items:
            _shuffle(call, item, key, depth + 1)
    elif (table := peek(call.m, value)) and (table.loop or not depth):
        table.become(_in_drawn_order(call, table, key))


def numbers_for(call: Call, source: Value) -> Table:
    """Row numbers, from a table of them or from a count."""
    table = peek(call.m, source)
    if table is not None and table.holds_rows:
        return table.copy()
    return numbers_up_to(call.m, 0, source) or row_numbers((vague_origin(call.m),))


def _permutation(call: Call) -> Value:
    count = call.arg(0)
    numbers = numbers_for(call, count)
    if not (peek(call.m, count) or rows_counted_by(count)):
        # `X[rng.permutation(60000)]` may leave the later rows out.
        numbers = some_of(call.m, numbers, call.site)
    return _in_drawn_order(call, numbers)


def _choice(call: Call, *, replaces: bool) -> Value:
    source, size = call.arg(0, "a", "population"), call.arg(None, "k", default=call.arg(1, "size"))
    table = peek(call.m, source)
    if size is None or (not rows_counted_by(source) and not (table and table.holds_rows)):
        return table.copy() if table and table.is_summary else Unknown()
    numbers, replace = numbers_for(call, source), call.arg(2, "replace")
    if replace is None and replaces:
        # A fixed number out of a whole table is a small share of it, with hardly a row twice.
        # `np.random.choice(len(X), 500)`
        cuts = [cut for path in numbers.rows for cut, _ in path.sides]
        replace = bool(rows_counted_by(size)) or any(cut.kind is CutKind.VALUE for cut in cuts)
    return draw(call, numbers, size, replace, "choice")


def filled_array(call: Call) -> Value:
    """`zeros`, `rand` and the like: as many rows as some table has, and no steps."""
    size = call.arg(0, "shape", "size") if "size" not in call.kwargs else call.kwargs["size"]
    if isinstance(size, Shape):
        size = size.length(call.m)
    elif isinstance(size, Seq) and size.items:
        size = size.items[0]
    return Table(rows_counted_by(size)).shaped(Form.ARRAY)


def _random_values(call: Call) -> Value:
    bounds = peek(call.m, Seq(call.args[:2]))
    if bounds is not None and bounds.is_summary:
        note_trait(call.m, bounds, Trait.SIZES_NOISE)
        return bounds
    table = filled_array(call)
    if not isinstance(table, Table) or not table.rows:
        numbers = Unknown()
        numbers.maker = "numpy.random"
        numbers.provenance = Provenance(call.site, numbers.maker)
        return numbers
    return table.holding(Column(0, object(), made=NOISE))


_RANDOM = "rand randn random random_sample uniform normal randint integers binomial"

FUNCTIONS: dict[str, FunctionHandler] = {
    **named("resample", _resample, "sklearn"),
    **named("shuffle", _shuffled, "sklearn"),
    **named("numpy.shuffle random.shuffle", _shuffle_in_place),
    **named("permutation randperm", _permutation, "numpy"),
    **named("numpy.choice random.choices", partial(_choice, replaces=True)),
    "random.sample": partial(_choice, replaces=False),
    "imblearn.make_imbalance": _fewer_of_a_class,
    **named("zeros ones empty full", filled_array, "numpy"),
    **named(_RANDOM, _random_values, "numpy"),
    **named(
        "default_rng RandomState", lambda call: Generator(symbol_of(call.arg(0, "seed"))), "numpy"
    ),
    "random.Random": lambda call: External("random"),
}
