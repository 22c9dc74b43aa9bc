"""Drawing and shuffling rows."""

from __future__ import annotations

from collections.abc import Hashable

from leaklint.domain.basis import Provenance
from leaklint.domain.derivation import NOISE
from leaklint.domain.order import Sorting
from leaklint.domain.rows import CutKind, narrow
from leaklint.domain.steps import Kind
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Column, Form, Table, row_numbers
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek, vague_origin
from leaklint.flow.data.cutting import rows_counted_by
from leaklint.flow.data.deriving import note_scatter
from leaklint.flow.values import External, Seq, Unknown, symbol_of
from leaklint.libraries.handlers import FunctionHandler, named
from leaklint.libraries.step_making import learn, spelled
from leaklint.libraries.tables.indexing import Shape


def seed_of(call: Call) -> Hashable:
    return symbol_of(call.arg(None, "random_state", "seed"))


def draw(call: Call, table: Table, size: Value, replace: Value, maker: str) -> Table:
    if not table.holds_rows or table.is_row:
        return table.copy()
    seed = seed_of(call)
    if replace is True:
        # Some rows are never drawn, and those may serve as held-out ones.
        # `bag = df.sample(frac=1, replace=True); rest = df.drop(bag.index)`
        drawn = table.on_rows(narrow(table.rows, call.m.cut(CutKind.OPAQUE, None, call.site), 0))
        step = learn(call, Kind.RESAMPLE, drawn, spelled(call, maker, is_method=maker == "sample"))
        return drawn.plus(step.bit).reordered(None, Sorting.SHUFFLED)
    key = None if seed is None else (table.rows, table.order, seed, symbol_of(size))
    cut = call.m.cut(CutKind.RANDOM, key, call.site)
    cut.seed = seed
    note_scatter(call.m, cut)
    return table.on_rows(narrow(table.rows, cut, 0)).reordered(key, Sorting.SHUFFLED)


def sample(call: Call, table: Table) -> Value:
    share, replace = call.arg(1, "frac", "fraction"), call.arg(2, "replace", "with_replacement")
    size = call.arg(0, "n")
    if replace is not True and (share == 1 or rows_counted_by(size) == table.rows):
        return table.reordered(seed_of(call), Sorting.SHUFFLED)
    return draw(call, table, share if size is None else size, replace, "sample")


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
    return _together(call, table.reordered(seed_of(call), Sorting.SHUFFLED)) if table else Unknown()


def _shuffle_in_place(call: Call) -> Value:
    _shuffle(call, call.arg(0), object())
    return None


def _shuffle(call: Call, value: Value, key: Hashable, depth: int = 0) -> None:
    """A list that a loop has filled keeps its order in its items, which may be `(x, y)` pairs."""
    if isinstance(value, Seq) and depth < 2 and (depth or not value.exact):
        for item in value.items:
            _shuffle(call, item, key, depth + 1)
    elif (table := peek(call.m, value)) and (table.loop or not depth):
        table.become(table.reordered(key, Sorting.SHUFFLED))


def numbers_for(call: Call, source: Value) -> Table:
    """Row numbers, from a table of them or from a count."""
    table = peek(call.m, source)
    if table is not None and table.holds_rows:
        return table.copy()
    return row_numbers(rows_counted_by(source) or (vague_origin(call.m),))


def _permutation(call: Call) -> Value:
    return numbers_for(call, call.arg(0)).reordered(None, Sorting.SHUFFLED)


def _choice(call: Call) -> Value:
    source, size = call.arg(0, "a"), call.arg(1, "size", "k")
    table = peek(call.m, source)
    if size is None or (not rows_counted_by(source) and not (table and table.holds_rows)):
        return table.copy() if table and table.is_summary else Unknown()
    return draw(call, numbers_for(call, source), size, call.arg(2, "replace"), "choice")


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
    **named("numpy.choice random.sample", _choice),
    **named("zeros ones empty full", filled_array, "numpy"),
    **named(_RANDOM, _random_values, "numpy"),
    **named("default_rng RandomState", lambda call: External("numpy.random"), "numpy"),
    "random.Random": lambda call: External("random"),
}
