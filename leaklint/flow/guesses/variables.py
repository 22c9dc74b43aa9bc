"""What the variables that hold some rows say about them."""

from __future__ import annotations

from leaklint.domain.marks import MarkKind
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Form, Table
from leaklint.flow.guesses.names import names_labels, role_of
from leaklint.flow.guesses.sides import name_side
from leaklint.flow.machine import Machine
from leaklint.flow.text import is_text
from leaklint.flow.values import Unknown


def note_name(m: Machine, holder: object, name: str, value: Value) -> None:
    """Remember what the user calls these rows: for messages, and as a hint of their role."""
    table: Table | None = None
    if type(value) is Table:
        table = value
    elif type(value) is Unknown:
        if not value.name or (not is_text(value) and role_of(name) and not role_of(value.name)):
            value.name = name
        table = value.table
    if table is None or not table.rows or name == "_":
        m.bound.pop((holder, name), None)
        return
    m.bound[holder, name] = table
    if table.is_row:
        return
    is_whole = len(table.rows) == 1
    for path in table.rows:
        # `train = pd.concat([a, b])` names neither `a` nor `b`, but
        # `train = both[mask]` names the piece that it cuts from each.
        if is_whole or (path.cut and table.rows[-1].cut is table.rows[0].cut):
            if not path.name and _holds_features(m, table, name):
                path.name = name
            name_side(m, path, name)


def _holds_features(m: Machine, table: Table, name: str) -> bool:
    is_output = table.steps & m.ledger.mask_of(MarkKind.PREDICTION)
    return table.form is not Form.INDEX and not names_labels(name) and not is_output
