"""Calls from the linted file into other modules, which are entered if an experiment needs them.

A method that is not needed yet waits on its instance, and runs once something reads that.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from leaklint.domain.marks import MarkKind
from leaklint.domain.symbols import Loop, Thing, Value
from leaklint.domain.tables import Table
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import tables_in
from leaklint.flow.data.handovers import hand_over
from leaklint.flow.guesses.scores import called_name
from leaklint.flow.skipping.in_place import changes_its_input
from leaklint.flow.skipping.liveness import liveness_of
from leaklint.flow.skipping.repeats import shows_rows
from leaklint.flow.text import is_text
from leaklint.flow.values import Class, Function, Instance, LibraryObject, Mapping, Seq, Unknown
from leaklint.project import relevance, signs
from leaklint.project.outline import outline_of

if TYPE_CHECKING:
    from leaklint.domain.record import Handover
    from leaklint.domain.site import Site
    from leaklint.flow.machine import Machine
    from leaklint.flow.skipping.repeats import Enter

WORTH_ASKING = 60
"""Less code than this, in calls, takes no longer to enter than to ask about."""
_CHANGEABLE = (Table, Unknown, Seq, Mapping, Instance, LibraryObject)
_BARE_BASES = ("builtins.object", "abc.", "typing.", "sklearn.base.")
_FILED_AWAY = (Function, Class, LibraryObject)


def call_from_linted_file(call: Call, function: Function, args: list[Value], enter: Enter) -> Value:
    first = args[0] if args and function.owner else None
    instance = first if type(first) is Instance else None
    size = _size_of(call.m, function, instance)
    if size < WORTH_ASKING:
        return enter(call, function, args)
    is_large = size >= relevance.LARGE
    enter = partial(_as_large_code, enter) if is_large else enter
    name = getattr(function.node, "name", "")
    # As a library's does, its `fit` is taken to leave the arguments alone.
    is_trusted = is_large and name.startswith("fit")
    if _is_needed(call, function, instance) or not (
        is_trusted
        or _spares_input(call, instance)
        or (is_large and _only_reads_input(call, function, instance))
    ):
        if instance:
            instance.catch_up()
        return enter(call, function, args)
    if instance is None:
        return Unknown()
    handover = hand_over(call, "") if is_trusted else None
    loops = [table.loop for table in tables_in(call) if table.loop and table.is_row]
    place = call.m.calls, call.m.statement, loops
    late = partial(_run_late, call.snapshot(), function, instance, enter, place, handover)
    instance.waiting += (late,)
    return instance if _only_sets_up(function.node) else Unknown()


def _size_of(m: Machine, function: Function, instance: Instance | None) -> int:
    """A method is as large as the class of its instance, which may be the linted file's own."""
    own = (instance and instance.of.own_method) or function
    source = own.scope.source
    return 0 if m.relevance.is_linted(source) else m.relevance.size_of(source, own.node)


def _as_large_code(enter: Enter, call: Call, function: Function, args: list[Value]) -> Value:
    m = call.m
    outer, m.in_large_code = m.in_large_code, True
    result = enter(call, function, args)
    m.in_large_code = outer
    return result


def is_wanted(m: Machine) -> bool:
    """Whether the running statement may hand something on to an experiment."""
    source = m.frame.scope.source
    return not m.relevance.is_linted(source) or liveness_of(m.relevance).of_statement(m.statement)


def _is_needed(call: Call, function: Function, instance: Instance | None) -> bool:
    m, node = call.m, call.site.node
    name = getattr(function.node, "name", "")
    is_direct = name in ("__init__", called_name(node))
    # A framework keeps the results of its own calls, and looks into what extends its classes.
    if not (_is_bare(instance) if instance else is_direct):
        return True
    tables = tables_in(call)
    if any(table.steps & m.ledger.mask_of(MarkKind.PREDICTION) for table in tables):
        return True  # it may score them by hand
    is_discarded = is_direct and call.is_discarded
    gives_something = not (is_discarded or (instance and _only_sets_up(function.node)))
    if gives_something and (is_wanted(m) or any(map(_is_a_side, tables))):
        return True
    if name == "__init__" and instance and instance.of.holder_of("fit") and not tables:
        return False
    if any(_leads_to(sign, call, function, instance) for sign in _signs_of_work(m, tables)):
        return True
    return instance is None and _may_share(call, function, is_discarded)


def _signs_of_work(m: Machine, tables: list[Table]) -> Iterator[signs.Sign]:
    """What would make the call part of an experiment by itself."""
    yield signs.of_an_evaluation
    unseen = m.ledger.mask_of(MarkKind.UNSEEN)
    if any(shows_rows(table) or table.steps & ~unseen for table in tables):
        yield signs.of_a_fit
    if liveness_of(m.relevance).has_experiments:
        yield signs.of_storing


def _is_bare(instance: Instance) -> bool:
    return all(base.startswith(_BARE_BASES) for base in instance.of.outside_bases)


def _may_share(call: Call, function: Function, is_discarded: bool) -> bool:
    """`configure(scale=True)` sets a global, and `register(step)` may file its argument away."""
    if not liveness_of(call.m.relevance).has_experiments:
        return False
    is_for_effect = is_discarded and not any(isinstance(value, Thing) for value in call.values())
    if is_for_effect or outline_of(function.scope.source.tree).of(function.node).shares_state:
        return True
    return any(isinstance(value, _FILED_AWAY) for value in call.values())


def _leads_to(sign: signs.Sign, call: Call, function: Function, instance: Instance | None) -> bool:
    methods = {
        f".{name}": [(method.scope.source, method.node)]
        for name, method in (instance.of.methods() if instance else {}).items()
    }
    # What the constructor names, any method may use.
    code = [function, *([instance.of.methods().get("__init__")] if instance else [])]
    return call.m.relevance.may_reach(
        sign, [(part.scope.source, part.node) for part in code if part], methods
    )


def _is_a_side(table: Table) -> bool:
    return any(path.nearest_role for path in table.rows)


def _spares_input(call: Call, instance: Instance | None) -> bool:
    """Whether it can change no live argument, nor a table that its instance was given."""
    if any(map(_is_a_side, tables_in(call))):
        return False  # a split implies an experiment, even with no model in sight
    node, given = call.site.node, []
    if isinstance(node, ast.Call) and any(map(_is_changeable, call.values())):
        given = [*node.args, *(word.value for word in node.keywords)]
    if isinstance(func := getattr(node, "func", None), ast.Attribute):
        given += [func.value] if _was_given_a_table(instance) else []
    return not any(map(liveness_of(call.m.relevance).of_argument, given))


def _only_reads_input(call: Call, function: Function, instance: Instance | None) -> bool:
    kind = instance.of if instance else None
    return not _was_given_a_table(instance) and not changes_its_input(call.m, function, kind)


def _was_given_a_table(instance: Instance | None) -> bool:
    made_with = instance.made_with.values() if instance and instance.made_with else []
    return any(type(value) is Table for value in made_with)


def _is_changeable(value: Value) -> bool:
    return isinstance(value, _CHANGEABLE) and not is_text(value)


@lru_cache(maxsize=1024)
def _only_sets_up(function: ast.AST) -> bool:
    """`__init__`, or a method that ends in `return self`."""
    match function:
        case (
            ast.FunctionDef(name="__init__")
            | ast.FunctionDef(body=[*_, ast.Return(ast.Name("self"))])
        ):
            return True
    return False


def _run_late(
    call: Call,
    function: Function,
    instance: Instance,
    enter: Enter,
    place: tuple[tuple[Site, ...], ast.stmt, list[Loop]],
    handover: Handover | None,
) -> None:
    m = call.m
    if handover:
        handover.things = []  # it is in sight after all
    now = m.calls, m.statement
    m.calls, m.statement, loops = place
    # What was one row at the time must be one row still.
    ended = [loop for loop in loops if not loop.active]
    for loop in ended:
        loop.active = True
    enter(call, function, [instance, *call.args])
    for loop in ended:
        loop.active = False
    m.calls, m.statement = now
