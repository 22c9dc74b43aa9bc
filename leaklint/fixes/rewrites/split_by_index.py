"""LKL101: rows are dropped between a step and the split, so the split is drawn above the step.

It divides the frame's index. The step learns from the training labels, and the old split picks the
rows that are left.
"""

import ast

from leaklint.checks.detection import Detection
from leaklint.fixes.change import Aspect, Change, Doubt, Inapplicable, applies_if, require
from leaklint.fixes.code.columns import column_names, columns_picked, concerning
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.row_labels import Labels, labels_of
from leaklint.fixes.code.same_rows import SameRows
from leaklint.fixes.code.syntax import (
    alike,
    arguments,
    called,
    end,
    holds,
    is_constant,
    keyword,
    receiver,
    start,
    within,
)
from leaklint.fixes.code.variables import is_steady, value_of
from leaklint.fixes.code.written_sizes import written_number
from leaklint.fixes.edits.layout import move, operand
from leaklint.fixes.edits.naming import fresh_name
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.in_place import column_or_table, learn_in_place
from leaklint.fixes.steps.splits import (
    SPLITTER,
    Split,
    as_split,
    draws_after_step,
    splitter_at,
    training_side,
)

_WHY = "# Split here, so that the steps below learn from the training rows alone."
_NO_INDEX = "the rows are not known to keep their index up to the split"
_UNKNOWN_YET = "the split's arguments are not known yet where the step learns"


def split_by_index(program: Program, detection: Detection) -> Change:
    return _split_by_index(program, detection, needs_filter=True)


def where_it_cannot_be_repeated(program: Program, detection: Detection) -> Change:
    """No row is dropped, but a second call would not draw the same ones."""
    return _split_by_index(program, detection, needs_filter=False)


def _split_by_index(program: Program, detection: Detection, needs_filter: bool) -> Change:
    change = Change()
    change.risks.append("it draws the split above the step, so other rows are held out")
    side = training_side(detection)
    draws = {cut.site.node for cut in draws_after_step(detection)}
    applies_if(draws <= program.parents.keys(), _NO_INDEX)
    splits = [as_split(program, program.statement(call)) for call in draws]
    if len(splits) != 1 or (split := splits[0]) is None:
        raise Inapplicable("the rows are not divided by one `train_test_split`")
    steps = learning.steps_of(program, detection, change)
    steps.sort(key=lambda step: start(step.site.node))
    tables = [learning.table_in(program, learning.data_of(step)) for step in steps]
    drawn = getattr(split.call.args[0], "attr", "") == "index" and len(split.targets) == 2
    if drawn:  # by an earlier fix
        index, whole = split.targets[side], _labels(program, split.call.args[0].value)  # type: ignore[attr-defined]
        is_same = is_steady(program, [index], split.statement, program.statement(tables[-1]))
        require(is_same and start(split.statement) < start(tables[0]), _NO_INDEX)
    else:
        whole = _labels(program, tables[0])
        index = _draw_above(program, change, split, tables[0], whole, needs_filter)[side]

    def narrowed(data: ast.expr) -> dict[ast.expr, str]:
        table = learning.table_in(program, data)
        own = _labels(program, table)
        require(own.origin is whole.origin, _NO_INDEX)
        rows = receiver(data) if called(data) == "dropna" else data
        require(SameRows(program, table.id).keeps_rows(rows), "the step learns from chosen rows")
        is_all = own.filters == whole.filters and not _is_filtered_in_loop(program, table, own)
        labels = index if is_all else f"{index}.intersection({table.id}.index)"
        column = column_or_table(program, table)
        return {column: f"{program.quote(column)}.loc[{labels}]"}

    learn_in_place(program, change, steps, narrowed)
    return change


def _labels(program: Program, table: ast.expr) -> Labels:
    if (found := labels_of(program, table)) is None:
        raise Inapplicable(_NO_INDEX)
    return found


def _is_filtered_in_loop(program: Program, table: ast.Name, own: Labels) -> bool:
    loops = program.loops_around(program.statement(table))
    return any(holds(loop, one) for loop in loops[-1:] for one in own.filters)


def _draw_above(
    program: Program,
    change: Change,
    split: Split,
    table: ast.Name,
    whole: Labels,
    needs_filter: bool,
) -> list[str]:
    """The names of the two sides' labels."""
    around = program.enclosing(program.statement(table))
    anchor = next((up for up in around if program.are_siblings(up, split.statement)), None)
    if anchor is None or start(anchor) >= start(split.statement):
        raise Inapplicable("the split may not follow the step")
    given = [_labels(program, one) for one in split.call.args]
    is_ours = any(
        one.id == table.id and start(anchor) <= start(one) for one in given[0].tables
    ) and {one.origin for one in given} == {whole.origin}
    applies_if(is_ours, _NO_INDEX)
    filters = [one for one in given[0].filters if one not in whole.filters]
    is_filtered = bool(filters) or _is_filtered_in_loop(program, table, whole)
    applies_if(is_filtered == needs_filter, "no row is dropped")
    stores = (one for one in program.names_in(anchor) if isinstance(one.ctx, ast.Store))
    is_made_inside = holds(anchor, whole.origin) or any(  # type: ignore[arg-type]
        one.id == table.id and not _is_filtered_in_loop(program, table, whole) for one in stores
    )
    require(not is_made_inside, "the table is another in each turn of the loop")
    for other in within(program.calls_by_name.get(SPLITTER, []), (0, 0), start(split.call)):
        is_repeat = isinstance(program.parents[other], ast.Subscript)  # of this one, by a fix
        require(start(other) < end(anchor) and not is_repeat, "the table is split in two ways")

    options = [f"{table.id}.index", *_options(program, split, anchor, table, filters)]
    names = [fresh_name(program, change, word, "index") for word in ("train", "test")]
    splitter = splitter_at(program, change, split.call, anchor)
    change.insert_before(anchor, _WHY, f"{', '.join(names)} = {splitter}({', '.join(options)})")
    change.exclusive.add(split.call)

    first = operand(program, split.call.args[0])
    lines = [f"{name} = {name}.intersection({first}.index)" for name in names]
    for at, one in enumerate(split.call.args):
        later = (name for rest in split.call.args[at + 1 :] for name in program.ids_in(rest))
        require(set(later).isdisjoint(split.parts(at, 0)), "a part takes the name of a table")
        sides = (f"{operand(program, one)}.loc[{name}]" for name in names)
        lines.append(f"{', '.join(split.parts(at, 0))} = {', '.join(sides)}")
    change.insert_before(split.statement, *move(program, change, split.statement, lines))
    change.alters(Aspect.LENGTH | Aspect.ROWS, *split.results)
    return names


def _options(
    program: Program, split: Split, anchor: ast.stmt, table: ast.Name, filters: list[ast.expr]
) -> list[str]:
    options = []
    for given in split.call.keywords:
        value = given.value
        if given.arg == "stratify" and not is_constant(value, None):
            options.append(f"stratify={_strata(program, value, anchor, table, filters)}")
            continue
        names = program.ids_in(value)
        if names & program.ids_in(anchor) or not is_steady(program, names, anchor, split.statement):
            value = value_of(program, value)
            require(isinstance(value, ast.Constant), _UNKNOWN_YET)
        is_counted = given.arg in ("train_size", "test_size") and written_number(program, value)
        require(not is_counted, "the split asks for a number of rows, and there would be fewer")
        is_ordered = given.arg == "shuffle" and not is_constant(value, True)
        require(not is_ordered, "the split is in order, and the rows may be sorted later")
        options.append(f"{given.arg}={program.quote(value)}")
    return options


def _strata(
    program: Program, labels: ast.expr, anchor: ast.stmt, table: ast.Name, filters: list[ast.expr]
) -> str:
    """The label's column, if it is there already and no filter takes its gaps or rare values."""
    column = _recoded(program, value_of(program, labels))
    owner = getattr(column, "value", None)
    names = columns_picked(program, owner) if isinstance(owner, ast.Name) else None
    if names is None or len(names) != 1 or not isinstance(owner, ast.Name):
        raise Doubt(_UNKNOWN_YET)
    for name in {table.id, *(one.id for one in _labels(program, owner).tables)}:
        writes = concerning(program, name, anchor, names).changing.names
        for write in within(writes, start(anchor), start(column)):
            is_renamed = getattr(program.parents[write], "attr", "") == "columns"
            source = _recoded(program, getattr(program.statement(write), "value", write))
            is_kept = not columns_picked(program, write) or alike(source, program.parents[write])
            require(is_kept and not is_renamed, _UNKNOWN_YET)
    is_older = program.strings.get(min(names), start(column)) < start(anchor)
    for name in ("rename", "assign", "insert", "add_prefix", "add_suffix", "get_dummies"):
        calls = within(program.calls_by_name.get(name, []), start(anchor), start(column))
        may_make_it = name != "get_dummies" or "_" in min(names)
        require(is_older or not (calls and may_make_it), _UNKNOWN_YET)
    is_whole = all(_ignores(program, one, min(names)) for one in filters)
    require(is_whole, "the label may have gaps above the step")
    # An encoder makes a class of the gaps, which a split refuses.
    suffix = ".map(str)" * ("LabelEncoder" in program.calls_by_name)
    is_literal = isinstance(column, ast.Subscript) and isinstance(column.slice, ast.Constant)
    return f"{table.id}[{program.text(column.slice) if is_literal else repr(min(names))}]{suffix}"  # type: ignore[attr-defined]


def _recoded(program: Program, labels: ast.expr) -> ast.expr:
    """The column behind `df["left"].map({"no": 0, "yes": 1})`, which has the same classes."""
    match labels:
        case ast.Call(func=ast.Attribute(value=column, attr="map"), args=[ast.Dict(values=codes)]):
            return column if len(set(map(ast.dump, codes))) == len(codes) else labels
        case ast.Call(func=ast.Attribute(value=encoder, attr="fit_transform"), args=[column]):
            is_plain = called(value_of(program, encoder)) == "LabelEncoder"
            return column if is_plain else labels
    return labels


def _ignores(program: Program, choice: ast.expr, column: str) -> bool:
    """Whether a filter is shown to read only other columns."""
    if isinstance(choice, ast.Call) and called(choice) != "drop":
        named = column_names(program, keyword(choice, "subset"))
        if called(choice) == "dropna":
            return named is not None and column not in named
        return column not in program.text(choice)
    keys = arguments(choice) if isinstance(choice, ast.Call) else [getattr(choice, "slice", choice)]
    for name in (name for key in keys for name in program.names_in(value_of(program, key))):
        if labels_of(program, name) and not _is_chosen_from(program, name):
            named = columns_picked(program, name)
            if named is None or column in named:
                return False
    return True


def _is_chosen_from(program: Program, table: ast.Name) -> bool:
    """The first `df` of `df[df["age"] > 90].index`."""
    up = program.parents[table]
    return getattr(program.parents[up], "attr", "") == "index" and isinstance(up, ast.Subscript)
