"""Putting tables together: stacking rows, or adding columns."""

from __future__ import annotations

from leaklint.domain.marks import MarkKind
from leaklint.domain.overlap import contains
from leaklint.domain.rows import CutKind, narrow
from leaklint.domain.steps import Kind
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Column, Form, Table, whole_table
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import vague_origin
from leaklint.flow.data.combining import apply_statistics, side_by_side, stack
from leaklint.flow.data.copies import with_copies
from leaklint.flow.data.cutting import PART_KEYS
from leaklint.flow.data.unseen import unseen_call
from leaklint.flow.guesses.sides import guess_training_part
from leaklint.flow.python.iteration import items_of
from leaklint.flow.values import External, Mapping, Seq, Unknown, constants_in
from leaklint.libraries.blanks import note_parts
from leaklint.libraries.handlers import FunctionHandler, named
from leaklint.libraries.step_making import learn, learned_in_place, runs_along_rows, spelled
from leaklint.libraries.tables.merging import matched, shared_columns


def _parts(call: Call, holder: Value) -> list[Table]:
    m = call.m
    items = holder.values() if isinstance(holder, Mapping) else getattr(holder, "items", [holder])
    tables = [table for item in items if (table := m.as_table(item))]
    return [table for table in tables if table.rows or table.steps] or tables


def stack_rows(call: Call, parts: list[Table]) -> Table:
    data = [part for part in parts if part.holds_rows]
    if data and all(part.is_row for part in data):
        return with_copies(call.m, stack(data), data, call.site)
    # One row that is lent to a table does not stand for all the rows of its own.
    data = [_some_rows(call, part) if part.is_row else part for part in data]
    result = stack(data or parts)
    note_parts(call.m, data)
    result.loop = None
    guess_training_part(call.m, result.rows)
    if _repeats_rows(data) or _are_versions_of_one_table(call, data):
        step = learn(call, Kind.RESAMPLE, data[-1], spelled(call, "concat"))
        step.rows = result.rows
        result = result.plus(step.bit)
    return result


def _some_rows(call: Call, row: Table) -> Table:
    return row.on_rows(narrow(row.rows, call.m.cut(CutKind.OPAQUE, None, call.site), 0))


def _repeats_rows(parts: list[Table]) -> bool:
    """Whether a stack holds one class of rows more than once, and not by an earlier draw."""
    paths = [path for part in parts if not part.is_row for path in part.rows]
    for position, path in enumerate(paths):
        if path.cut and path.cut.kind is CutKind.VALUE and not path.cut.is_folds:
            others = paths[:position] + paths[position + 1 :]
            if any(contains(other, path) for other in others) and len(set(paths)) > 1:
                return True
    return False


def _are_versions_of_one_table(call: Call, parts: list[Table]) -> bool:
    """As when noisy or mirrored copies are added."""
    if len(parts) < 2 or not parts[0].exact or any(path.origin.is_vague for path in parts[0].rows):
        return False
    if (parts[-1].steps ^ parts[0].steps) & call.m.ledger.mask_of(MarkKind.REREAD):
        # Each was read by itself, by a loop over paths that are out of sight.
        return False
    return all(part.rows == parts[0].rows and part.rest and not part.loop for part in parts)


def _repeat(call: Call) -> Value:
    if isinstance(call.arg(0, "a"), int | float | External):
        return Table(()).shaped(Form.ARRAY)
    table = call.table(0, "a")
    if table is None:
        return Unknown()
    is_along_rows = call.arg(2, "axis") == 0 and table.holds_rows
    return learned_in_place(call, Kind.RESAMPLE, table, "repeat") if is_along_rows else table.copy()


def _tile(call: Call) -> Value:
    table, counts = call.arg(0, "A"), call.arg(1, "reps")
    if (
        type(table) is Table
        and isinstance(counts, Seq)
        and counts.items[1:] == [1]
        and counts.items[0] != 1
    ):
        if not table.only_column:
            return _repeat(call.passing(table, axis=0))
    return unseen_call(call, "numpy.tile")


def add_columns(call: Call, parts: list[Table]) -> Table:
    result = side_by_side(parts, keeps_namesakes=True)
    if result.holds_rows:
        apply_statistics(call.m, result.steps, None)
    return result


def concatenate(call: Call, axis: Value) -> Value:
    parts = _parts(call, call.arg(0, "objs", "tup", "arrays", "tensors", "blocks", "items"))
    if not parts:
        return Unknown()
    return stack_rows(call, parts) if runs_along_rows(axis) else add_columns(call, parts)


def _concat(call: Call) -> Value:
    how, axis = call.arg(None, "how"), call.arg(1, "axis", "dim")
    is_across = isinstance(how, str) and how.startswith(("horizontal", "align"))
    result = concatenate(call, 1 if is_across else axis)
    if call.arg(None, "join") == "inner" and not runs_along_rows(axis) and type(result) is Table:
        for part in _parts(call, call.arg(0, "objs")):
            result = matched(call, result, part)
    given = call.arg(0, "objs")
    if call.arg(None, "join") == "inner" and runs_along_rows(axis) and type(result) is Table:
        result = shared_columns(result, _parts(call, given))
    keys = (
        list(given.entries) if isinstance(given, Mapping) else constants_in(call.arg(None, "keys"))
    )
    parts = _parts(call, given) if keys and not runs_along_rows(axis) else []
    if keys and len(keys) == len(parts) and all(part.only_column for part in parts):
        # Side by side, the keys name the columns.
        renamed = [p.holding(None, {key: p.blended()}) for key, p in zip(keys, parts, strict=True)]
        return add_columns(call, renamed)
    if keys and isinstance(result, Table) and result.rest and len(keys) == len(result.rows) > 1:
        flags = tuple(zip(result.rows, keys, strict=True))
        return result.with_columns({PART_KEYS: Column(flags=flags)})
    return result


def _hstack(call: Call) -> Value:
    parts = _parts(call, call.arg(0, "tup"))
    # Side by side needs equal rows. Other rows can only be flat arrays, end to end.
    # `np.hstack([y_train, y_test])`
    roles = {path.nearest_role for part in parts for path in part.rows}
    return concatenate(call, 0 if {"train", "test"} <= roles else 1)


def _append(call: Call) -> Value:
    pair = Seq([call.arg(0, "arr"), call.arg(1, "values")])
    return concatenate(call.passing(pair), call.arg(2, "axis"))


def as_array(call: Call) -> Value:
    m, source = call.m, call.arg(0, "data", "object", "a")
    table = m.as_table(source)
    if table is None:
        return Table(()).shaped(Form.ARRAY) if isinstance(source, Seq) else Unknown()
    if isinstance(source, Seq) and not source.exact and table.holds_rows:
        if all(isinstance(item, Table) and not item.loop for item in source.items):
            # Each table in the list becomes one row: what it learned alone stays in that row.
            # `np.array([scale(pd.read_csv(path)) for path in paths])`
            return whole_table(vague_origin(call.m)).shaped(Form.ARRAY)
    return table.converted(Form.ARRAY)


def _insert(call: Call) -> Value:
    pair = Seq([call.arg(0, "arr"), call.arg(2, "values")])
    return concatenate(call.passing(pair), call.arg(3, "axis"))


def _flattened(call: Call) -> Value:
    """`chain.from_iterable((part[first], part[~first]) for part in (X, y))` keeps them apart."""
    groups = [items_of(group) for group in items_of(call.arg(0)) or [None]]
    if any(group is None for group in groups):
        return concatenate(call, 0)
    return Seq([item for group in groups for item in group or ()])


FUNCTIONS: dict[str, FunctionHandler] = {
    **named("concat", _concat, "pandas"),
    **named("concatenate cat concat", _concat, "numpy"),
    **named("vstack row_stack r_[]", lambda call: concatenate(call, 0), "numpy"),
    **named("column_stack dstack c_[]", lambda call: concatenate(call, 1), "numpy"),
    **named("repeat", _repeat, "numpy"),
    **named("tile", _tile, "numpy"),
    **named("hstack", _hstack, "numpy"),
    **named("append", _append, "numpy"),
    **named("insert", _insert, "numpy"),
    **named("array asarray asanyarray ascontiguousarray stack matrix", as_array, "numpy"),
    **named("tensor Tensor FloatTensor LongTensor DoubleTensor from_numpy", as_array, "numpy"),
    **named("as_tensor Variable constant convert_to_tensor", as_array, "numpy"),
    **named("csr_matrix csc_matrix coo_matrix csr_array lil_matrix", as_array, "numpy"),
    **named("chain", lambda call: concatenate(call.passing(Seq(call.args)), 0), "itertools"),
    "itertools.from_iterable": _flattened,
}
