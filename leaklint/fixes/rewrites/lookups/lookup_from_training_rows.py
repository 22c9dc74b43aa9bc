"""LKL101, LKL102, LKL104: a statistic per key stays, and learns from the rows that will train."""

from leaklint.checks.detection import Detection
from leaklint.fixes.change import Change, require
from leaklint.fixes.code.columns import concerning
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import assigned_name
from leaklint.fixes.code.variables import changes, readers
from leaklint.fixes.edits.naming import fresh_name, imported
from leaklint.fixes.steps.lookups import Lookup, target_encoder, the_lookup
from leaklint.fixes.steps.rows_that_will_train import RowsThatWillTrain


def lookup_from_training_rows(program: Program, detection: Detection) -> Change:
    change = Change()
    step, lookup = the_lookup(program, detection)
    table, statement = lookup.table.id, program.statement(lookup.node)
    require(lookup.rows.id == table, "the statistics go to another table")
    require(not hasattr(statement, "body"), "the statistic decides a branch")
    rows = RowsThatWillTrain(program, change, detection, [step], table).positions()
    if detection.code == "LKL104":
        _cross_fit(program, change, lookup, rows)
        return change
    learned = lookup.learned_from(program, f"{table}.iloc[{rows}]")
    if lookup.named:
        name = assigned_name(lookup.named)
        change.replaced[lookup.named.value] = learned
    else:
        name = lookup.name(program, change)
        change.insert_before(statement, f"{name} = {learned}")
    change.replaced[lookup.node] = lookup.applied_to(program, table, name)
    lookup.note_effects(change)
    return change


def _cross_fit(program: Program, change: Change, lookup: Lookup, rows: str) -> None:
    table, statement = lookup.table.id, program.statement(lookup.node)
    if lookup.named:
        users = readers(program, assigned_name(lookup.named), lookup.named)
        require(len(users) == 1, "other code shows the statistics")
        read = concerning(program, table, statement, lookup.columns(program))
        require(
            not any(changes(program, table, lookup.named, statement, read)), "the table changes"
        )
        change.removed.append(lookup.named)
    is_column = program.parents[lookup.node] is statement and not assigned_name(statement)
    encoder, setup = target_encoder(program, change, lookup)
    keys = f"{table}[[{program.quote(lookup.key)}]].astype(str)"
    labels = f"{table}[{program.quote(lookup.column or lookup.key)}]"
    crossed, encoded = (
        fresh_name(program, change, encoder.partition("_encoder")[0], word)
        for word in ("out_of_fold", "encoded")
    )
    change.insert_before(
        statement,
        setup,
        f"{crossed} = {encoder}.fit_transform({keys}.iloc[{rows}], {labels}.iloc[{rows}])",
        f"{encoded} = {encoder}.transform({keys})",
        f"{encoded}[{rows}] = {crossed}",
    )
    code = f"{encoded}[:, 0]"
    if not is_column:
        series = imported(program, change, "pandas.Series", statement)
        code = f"{series}({code}, index={table}.index)"
    change.replaced[lookup.node] = code
