"""Calls of imported functions that a long run need not enter."""

from __future__ import annotations

from typing import TYPE_CHECKING

from leaklint.domain.amounts import Amount
from leaklint.domain.basis import FAR_AWAY
from leaklint.domain.symbols import Loop, Thing, Value
from leaklint.domain.tables import Table
from leaklint.flow.arguments import Call
from leaklint.flow.data.unseen import unseen_call
from leaklint.flow.guesses.scores import called_name
from leaklint.flow.skipping.idle_code import is_inert
from leaklint.flow.skipping.liveness import liveness_of
from leaklint.flow.skipping.repeats import Enter, call_or_repeat, parts_of, shows_rows
from leaklint.flow.values import External, Function, Instance, Mapping, Seq, Unknown
from leaklint.project.outline import outline_of

if TYPE_CHECKING:
    pass


def call_imported(enter: Enter, call: Call, function: Function, args: list[Value]) -> Value:
    if _has_no_effect(call, function, args):
        return None
    if _is_passed_over(call, function, args):
        return unseen_call(call)
    return call_or_repeat(enter, call, function, args)


def _has_no_effect(call: Call, function: Function, args: list[Value]) -> bool:
    """`check(X)` or `log("done")`: it changes nothing, and its result is unused."""
    if not call.is_discarded:
        return False
    is_direct = getattr(function.node, "name", "") == called_name(call.site.node)
    return is_direct and is_inert(call.m, function, args[0] if args else None)


def _is_passed_over(call: Call, function: Function, args: list[Value]) -> bool:
    """A library's worth of code with no fit and no split, which is then taken as out of sight."""
    relevance, source, node = call.m.relevance, function.scope.source, function.node
    is_inner = _is_deep_in_a_library(call, args)
    if not (is_inner or relevance.is_large(source, node)) or relevance.of_function(source, node):
        return False
    # The linted file's own calls get here only if it needs them, and a loader makes its own rows.
    if not is_inner and liveness_of(relevance).has_an_evaluation:
        if call.m.in_linted_file or relevance.may_load(source, node):
            return False
    holders: list[Seq | Mapping | Instance] = []
    values = [*args, *call.kwargs.values()]
    for value in values:
        if isinstance(value, Seq | Mapping | Instance):
            if isinstance(value, Instance) and _may_experiment(call, value):
                return False
            if value not in holders:
                holders.append(value)
                values += parts_of(value)
        elif type(value) is Table or (type(value) is Unknown and value.stand_in is None):
            table = value if type(value) is Table else getattr(value, "table", None)
            if table and table.holds_rows and shows_rows(table) and (table.exact or not is_inner):
                return False
        elif isinstance(value, Thing) and not isinstance(value, External | Amount | Loop):
            return False
    # The function may have filled them.
    for holder in holders:
        if isinstance(holder, Instance):
            holder.attributes = {}
        elif not (isinstance(holder, Seq) and holder.is_tuple):
            holder.exact = False
    return True


def _is_deep_in_a_library(call: Call, args: list[Value]) -> bool:
    """So far down, work by hand is charged only where the columns are still in sight."""
    relevance = call.m.relevance
    first = args[0] if args else next(iter(call.kwargs.values()), None)
    table = first if type(first) is Table else getattr(first, "table", None)
    if table is None or len(call.m.calls) + 1 < FAR_AWAY or not table.holds_rows:
        return False
    inner = [site for site in (*call.m.calls, call.site) if site.source is not relevance.linted]
    if len(inner) < FAR_AWAY:
        return False
    outermost = outline_of(inner[0].source.tree).definition_at(inner[0].node.lineno)
    return outermost is not None and relevance.is_large(inner[0].source, outermost)


def _may_experiment(call: Call, instance: Instance) -> bool:
    own = instance.of.own_method
    return own is not None and call.m.relevance.of_function(own.scope.source, own.node)
