"""Varied copies of an example, collected beside it. They resample the rows, as SMOTE does."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from leaklint.domain.amounts import loop_of
from leaklint.domain.marks import MarkKind
from leaklint.domain.site import Site
from leaklint.domain.steps import Kind, Learner
from leaklint.domain.symbols import Loop, Value
from leaklint.domain.tables import Table
from leaklint.flow.data.cutting import length_of
from leaklint.flow.machine import Machine
from leaklint.flow.values import Seq, Unknown


def as_augmented(m: Machine, example: Value, site: Site) -> Value:
    table = m.as_table(example) if loop_of(example) else None
    return table.plus(m.mark(MarkKind.AUGMENTED, site)) if table and table.holds_rows else example


def is_augmented(m: Machine, table: Table) -> bool:
    augmented = m.ledger.mask_of(MarkKind.AUGMENTED)
    return bool(augmented and table.steps & augmented)


def with_copies(m: Machine, result: Table, examples: Sequence[Table], site: Site) -> Table:
    """`result`, as resampled if the `examples` of one pass were varied in different ways."""
    augmented = m.ledger.mask_of(MarkKind.AUGMENTED)
    if len({example.steps & augmented for example in examples}) < 2:
        return result
    mark = m.ledger.marks_in(result.steps & augmented)[0]
    callee = getattr(mark.site.node, "func", None)
    name = getattr(callee, "attr", None) or getattr(callee, "id", "augment")
    return result.plus(m.new_step(Kind.RESAMPLE, Learner(name), result.rows, site).bit)


def as_next_item(m: Machine, items: Seq, item: Table) -> Table:
    """`X.append(clip)`, and in the same pass `X.append(add_noise(clip))`."""
    # Under a condition on the data, each example may be added once, in one form or the other.
    # `rows.append(image)` in one arm, and `rows.append(flip(image))` in the other
    if not is_augmented(m, item) or not item.loop or item.loop.born < items.born or m.undecided:
        return item
    earlier = [
        table
        for other in items.items[-4:]
        if loop_of(other) is item.loop and (table := m.as_table(other))
    ]
    return with_copies(m, item, [*earlier, item], m.site(m.statement))


def as_cycled(m: Machine, node: ast.Subscript, rows: Value, loop: Loop | None) -> Table | None:
    """`rows[i % len(rows)]`, for more `i` than there are rows, gives each several times."""
    position = node.slice
    if not (isinstance(position, ast.BinOp) and isinstance(position.op, ast.Mod)):
        return None
    if loop is None or loop.stop is None or not isinstance(rows, Table | Unknown):
        return None
    if ast.unparse(position.right) != f"len({ast.unparse(node.value)})":
        return None
    table = m.as_table(rows)
    # Up to the length itself, or from an offset, it only turns the rows about.
    if (
        table is None
        or not isinstance(position.left, ast.Name)
        or loop.stop == length_of(table.rows)
    ):
        return None
    step = m.new_step(Kind.RESAMPLE, Learner("%", node.value), table.rows, m.site(node))
    return table.plus(step.bit).veiled().per_row(loop)
