"""What the variables that hold some rows say about them."""

from __future__ import annotations

from leaklint.domain.bindings import Binding
from leaklint.domain.marks import MarkKind
from leaklint.domain.rows import role_of_rows
from leaklint.domain.site import Site
from leaklint.domain.symbols import CONSTANT_TYPES, Value
from leaklint.domain.tables import Form, Table
from leaklint.flow.guesses.names import names_labels, role_of
from leaklint.flow.guesses.sides import name_side
from leaklint.flow.machine import Machine
from leaklint.flow.text import is_text
from leaklint.flow.values import LibraryObject, Scope, Unknown

MOST_BINDINGS = 32


def note_name(m: Machine, holder: object, name: str, value: Value) -> None:
    """Remember what the user calls these rows: for messages, and as a hint of their role."""
    table: Table | None = None
    if type(value) is Table:
        table = value
    elif type(value) is Unknown:
        if not value.name or (not is_text(value) and role_of(name) and not role_of(value.name)):
            value.name = name
        table = value.table
    elif type(value) not in CONSTANT_TYPES and isinstance(value, LibraryObject):
        table = value.named(m, name)
    if table is None or not table.rows or name == "_":
        m.bound.pop((holder, name), None)
        return
    m.bound[holder, name] = table
    is_renamed = _narrows_what_the_caller_trains_on(m, holder, name)
    note_binding(m, holder, name, table, m.calls)
    if not is_renamed:
        name_rows(m, table, name)


def _narrows_what_the_caller_trains_on(m: Machine, holder: object, name: str) -> bool:
    """`def importances(model, X_valid): X_valid = X_valid.sample(500)`, given `X_train`."""
    function = m.frame.function
    binding = m.bindings.get((holder, name)) if function else None  # type: ignore[arg-type]
    if function is None or binding is None or role_of_rows(binding.rows) != "train":
        return False
    return any(parameter.arg == name for parameter in function.node.args.args)


def held_out_by_name(m: Machine, name: str) -> int:
    """The mark for `val_loader = DataLoader(...)`, whichever rows it serves."""
    return m.mark(MarkKind.HELD_OUT, m.site(m.statement)) if role_of(name) == "test" else 0


def name_rows(m: Machine, table: Table, name: str) -> None:
    if table.is_row:
        return
    is_whole = len(table.rows) == 1
    for path in table.rows:
        # `train = pd.concat([a, b])` names neither `a` nor `b`, but
        # `train = both[mask]` names the piece that it cuts from each.
        if is_whole or (path.cut and table.rows[-1].cut is table.rows[0].cut):
            name_side(m, path, name)


def note_binding(
    m: Machine, holder: object, name: str, table: Table, calls: tuple[Site, ...]
) -> None:
    if type(holder) is not Scope or not table.holds_rows or table.is_row:
        return
    previous = m.bindings.get((holder, name))
    if previous and previous.rows == table.rows:
        return
    now, own_calls = len(m.ledger), None if holder is holder.module else calls
    binding = Binding(name, table.rows, Site(holder.source, m.statement), own_calls, now)
    binding.previous, binding.is_repeated = previous, m.repeats > 0 and calls is m.calls
    m.bindings[holder, name] = binding
    if previous:
        previous.until = now
    first = table.rows[0]
    if len(first.bindings) < MOST_BINDINGS and _holds_features(m, table, name):
        first.bindings += (binding,)


def _holds_features(m: Machine, table: Table, name: str) -> bool:
    is_output = table.steps & m.ledger.mask_of(MarkKind.PREDICTION)
    return not is_output and not names_labels(name) and table.form is not Form.INDEX
