"""LKL201, LKL104: held-out rows look up the training rows' statistics per key, not their own."""

from contextlib import suppress

from leaklint.checks.detection import Detection
from leaklint.domain.steps import Step
from leaklint.fixes.change import Change, Doubt, applies_if, require
from leaklint.fixes.code.columns import loop_over
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import assigned_name, called
from leaklint.fixes.code.variables import is_steady, readers
from leaklint.fixes.steps.lookups import Lookup, lookup_of, the_lookup
from leaklint.fixes.steps.training_counterparts import counterparts_of, require_same_keys
from leaklint.fixes.steps.training_table import NO_COUNTERPART, Place, as_loaded, first_in_loop


def reuse_lookup(program: Program, detection: Detection) -> Change:
    change = Change()
    step, lookup = the_lookup(program, detection)
    is_held_out = not any(f.step.bit & f.experiment.fit.features.steps for f in detection.faults)
    applies_if(is_held_out, "the step also shapes the training rows")
    require(lookup.rows.id == lookup.table.id, "the statistics go to another table")
    statement = program.statement(lookup.node)
    require(not hasattr(statement, "body"), "the statistic decides a branch")
    name = ""
    if loop := loop_over(program, lookup.table):
        place = first_in_loop(program, detection, step, loop, lookup.columns(program))
        require(place.statement, NO_COUNTERPART)
    elif other := _counterpart(program, detection, step, lookup):
        trained = program.statement(other.table)
        require(program.dominates(trained, statement), "the training statistic comes later")
        require_same_keys(
            program,
            other.node,
            lookup.node,
            {other.table.id, lookup.table.id, assigned_name(other.named)},
        )
        place = Place(other.table.id, trained)
        if other.named and (other.is_count or called(other.named.value) != "to_dict"):
            name = assigned_name(other.named)
            name *= is_steady(program, [name], trained, lookup.named or statement)
    else:
        place = as_loaded(program, detection, lookup.table, lookup.columns(program))
        require(not program.ids_in(lookup.key), NO_COUNTERPART)
    if not name:
        name = lookup.name(program, change)
        place.insert(change, statement, f"{name} = {lookup.learned_from(program, place.table)}")
    if lookup.named:
        users = readers(program, assigned_name(lookup.named), lookup.named)
        require(len(users) == 1, "other code shows the held-out statistics")
        change.removed.append(lookup.named)
    change.replaced[lookup.node] = lookup.applied_to(program, lookup.rows.id, name)
    lookup.note_effects(change)
    return change


def _counterpart(program: Program, detection: Detection, step: Step, own: Lookup) -> Lookup | None:
    found = []
    for other in counterparts_of(program, detection, step, any_columns=True):
        with suppress(Doubt):
            found.append(lookup_of(program, other))
    alike = [other for other in found if other.is_like(own)]
    require(len(alike) <= 1, NO_COUNTERPART)
    return alike[0] if alike else None
