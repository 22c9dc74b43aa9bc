"""Calls of code that is out of sight. They keep steps, and never invent one."""

from __future__ import annotations

from leaklint.domain.amounts import loop_of
from leaklint.domain.basis import Provenance
from leaklint.domain.derivation import Motion
from leaklint.domain.marks import MarkKind
from leaklint.domain.symbols import Thing
from leaklint.domain.tables import statistic, whole_table
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek, vague_origin
from leaklint.flow.data.combining import combine, out_of_sight
from leaklint.flow.data.deriving import moved
from leaklint.flow.data.handovers import hand_over
from leaklint.flow.data.scoring import note_score, note_summed
from leaklint.flow.guesses.scores import proof_by_name
from leaklint.flow.guesses.series import date_converted_by, seem_to_ask_for_overlap
from leaklint.flow.guesses.sides import inherit_side
from leaklint.flow.values import Instance, LibraryObject, Mapping, Unknown


def unseen_call(
    call: Call, maker: str = "", called: str = "", of: Unknown | Instance | None = None
) -> Unknown:
    """`called` names a callee that is no library's function: the object `of`, or its method."""
    m = call.m
    result = Unknown()
    result.maker = maker
    result.is_result = of is not None and called not in ("get", "pop")
    tables = []
    for value in call.values():
        if not isinstance(value, Thing):
            continue
        result.loop = result.loop or loop_of(value)
        if isinstance(held := getattr(value, "stand_in", value), LibraryObject):
            held.hand_to_unseen()
        if type(value) is Mapping:
            continue
        table = peek(m, value)
        if type(value) is Unknown:
            result.from_data = result.from_data or value.from_data
            if table is None:
                inherit_side(result, value)
        if table is not None:
            tables.append(table)
    qualified = (maker or call.callee) if of is None else _name_of_member(of, called)
    handover = hand_over(call, qualified, of)
    if qualified:
        is_fed = bool(tables or (isinstance(of, Unknown) and of.from_data))
        result.provenance = Provenance(call.site, qualified, is_fed=is_fed)
    if not tables:
        given = [m.notes.get(("date", of))] if of and not call.args else call.values()
        if date := date_converted_by(maker or called, given):
            m.notes["date", result] = date
        if len(call.kwargs) > 1 and seem_to_ask_for_overlap(call.kwargs):
            cut, name = whole_table(vague_origin(m)), "overlapping windows"
            result.table = moved(m, cut, call.site, Motion.WINDOW, (0, 0), name, is_placed=False)
        return result
    m.ledger.callees.setdefault(call.site, set()).add(qualified)
    result.from_data = True
    data = [table for table in tables if table.holds_rows]
    proof = proof_by_name(maker or called)
    note_score(m, data, call.site, proof)
    for table in data:
        note_summed(m, table.steps, call.site, proof)
    result.inputs = tuple(data)
    outputs = 0
    for table in tables:
        outputs |= table.steps & m.ledger.mask_of(MarkKind.PREDICTION)
    rows = [table for table in data if table.is_row]
    handover.is_per_row = bool(rows) and len(rows) == len(data)
    if rows and all(table.rows == rows[0].rows for table in rows):
        result.table = out_of_sight(m, combine(m, rows), call.site).plus(outputs)
    elif data and all(table.rows == data[0].rows for table in data):
        result.table = out_of_sight(m, data[0], call.site).plus(outputs)
    elif outputs:
        result.table = statistic(outputs)
    else:
        handover.is_lost = bool(data)
    return result


def _name_of_member(owner: Unknown | Instance, called: str) -> str:
    """Qualified as far as it is known what made the object, or what its class extends."""
    if isinstance(owner, Instance):
        return f"{next(iter(owner.of.outside_bases), 'builtins.object')}.{called}"
    maker = owner.provenance.maker if owner.provenance else ""
    return maker and (maker if called == owner.maker else f"{maker}.{called}")
