"""The code of a learning step: its object or statistic, its data, and whether it carries over."""

import ast

from leaklint.checks.detection import Detection
from leaklint.domain.steps import CATEGORY_KINDS, Kind, Step, Trait
from leaklint.fixes.change import Change, Doubt, require
from leaklint.fixes.code.columns import is_column_key
from leaklint.fixes.code.imports import is_library_function
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import (
    FITTING,
    argument,
    called,
    is_constant,
    is_unpacking,
    keyword,
    receiver,
)
from leaklint.fixes.code.variables import is_inline_variable
from leaklint.fixes.edits.naming import fresh_name, snake_case
from leaklint.libraries.estimators.classes import LEARNING
from leaklint.libraries.step_making import STATISTICS

_WITHOUT_TRANSFORM = frozenset({"TSNE", "MDS", "ClassicalMDS", "SpectralEmbedding"})
_HANDLING_UNSEEN = frozenset({"OneHotEncoder", "OrdinalEncoder", "DictVectorizer"})


def steps_of(program: Program, detection: Detection, change: Change | None = None) -> list[Step]:
    """One for each place that learns, provided that what it learns suits any other rows.

    With a `change`, a one-hot encoder is told to ignore the categories that it will no longer see.
    """
    for step in (fault.step for fault in detection.faults):
        if not (
            change and Trait.REJECTS_UNSEEN in step.traits and _ignore_unseen(program, change, step)
        ):
            require_transferable(step)
    return distinct_steps(program, detection)


def distinct_steps(program: Program, detection: Detection) -> list[Step]:
    require(detection.faults, "the step is in another file")
    for step in (fault.step for fault in detection.faults):
        require(step.site.source is program.source, "the step is in another file")
        require(isinstance(step.site.node, ast.Call), "the step is not a call")
    return list({fault.step.site.node: fault.step for fault in detection.faults}.values())


def _ignore_unseen(program: Program, change: Change, step: Step) -> bool:
    if (
        step.learner.name != "OneHotEncoder"
        or step.learner.built is None
        or step.learner.built.source is not program.source
    ):
        return False
    built = step.learner.built.node
    if not isinstance(built, ast.Call) or called(built) != step.learner.name or built.args:
        return False
    # With `drop`, an unseen category would look like the dropped one.
    if is_unpacking(built) or keyword(built, "drop") or keyword(built, "handle_unknown"):
        return False
    require(program.statement(built) is not program.statement(step.site.node), "it has no name")
    change.replaced[built] = with_keyword(program.quote(built), 'handle_unknown="ignore"')
    return True


def with_keyword(call: str, given: str) -> str:
    require("#" not in call, "a comment is in the way")
    opening = call[:-1].rstrip()
    gap = "" if opening.endswith("(") else " " if opening.endswith(",") else ", "
    return f"{opening}{gap}{given}{call[len(opening) :]}"


def picks_no_rows(program: Program, name: ast.Name) -> bool:
    """Of a name in a step's data that is not its table: it is a function, or picks columns."""
    up = program.parents[name]
    call = program.parents[up] if isinstance(up, ast.Attribute) else up
    is_function = isinstance(call, ast.Call) and is_library_function(program, call)
    return (is_function and name not in getattr(call, "args", ())) or is_column_key(program, name)


def require_transferable(step: Step) -> None:
    if step.kind in CATEGORY_KINDS:
        is_handled = (
            step.learner.name in _HANDLING_UNSEEN and Trait.REJECTS_UNSEEN not in step.traits
        )
        require(is_handled, "an unseen category would raise an error or shift the columns")
    is_by_key = step.group_keys is not None or step.kind in (Kind.FREQUENCY, Kind.TARGET)
    require(is_fitted(step) or not is_by_key, "an unseen key would get no value")
    require(step.learner.name not in _WITHOUT_TRANSFORM, "the step cannot transform other rows")
    require(step.learner.name != "OutlierTrimmer", "the step drops rows")
    is_guessed = step.learner.name[:1].isupper() and step.learner.name not in LEARNING
    require(step.kind is not Kind.OTHER and not is_guessed, "the step's class is not known")


def is_fitted(step: Step) -> bool:
    return step.learner.built is not None and called(step.site.node) in FITTING


def is_statistic(step: Step) -> bool:
    name = called(step.site.node)
    # A sum grows with the number of rows, and `describe` holds their count.
    is_size_free = name not in ("sum", "nansum", "describe")
    return step.learner.built is None and STATISTICS.get(name) is Kind.STATISTIC and is_size_free


def call_of(step: Step) -> ast.Call:
    node = step.site.node
    if not isinstance(node, ast.Call) or is_unpacking(node):
        raise Doubt("the step's arguments are not written out")
    return node


def subject_of(call: ast.Call) -> ast.expr:
    subject = receiver(call)
    if subject is None:
        raise Doubt("the fitted object is not in sight")
    return subject


def data_of(step: Step) -> ast.expr:
    call = call_of(step)
    data = (
        argument(call, 0, "X", "raw_documents", "texts") if is_fitted(step) else step.learner.data
    )
    if data is None:
        raise Doubt("the step's data is not in sight")
    return data


def table_in(program: Program, data: ast.expr) -> ast.Name:
    """The `df` of `np.abs(df["a"].values)`."""
    while not isinstance(data, ast.Name):
        if isinstance(data, ast.Call) and data.args and is_library_function(program, data):
            data = data.args[0]
        elif isinstance(data, ast.Call | ast.Attribute | ast.Subscript):
            data = data.func if isinstance(data, ast.Call) else data.value
        else:
            raise Doubt("the step does not learn from one table")
    require(not is_inline_variable(program, data), "the step is applied to one piece at a time")
    require(data.id != "self", "the table is an attribute")
    return data


def whole_statistic(program: Program, step: Step) -> ast.expr:
    """The call, with the `[0]` that picks one of the modes."""
    call = call_of(step)
    up = program.parents[call]
    if isinstance(up, ast.Attribute) and up.attr in ("iloc", "values", "iat"):
        up = program.parents[up]
    is_picked = (
        isinstance(up, ast.Subscript) and is_constant(up.slice, 0) and step.learner.name == "mode"
    )
    return up if is_picked and isinstance(up, ast.expr) else call


def statistic_name(program: Program, change: Change, step: Step, table: str) -> str:
    keys = [
        node.value
        for node in ast.walk(data_of(step))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    ]
    subject = snake_case(keys[0]) if len(keys) == 1 and keys[0].isascii() else table
    return fresh_name(program, change, subject, called(step.site.node))


def object_name(program: Program, change: Change, maker: str) -> str:
    return fresh_name(program, change, snake_case(maker))


def has_one_cut(detection: Detection) -> bool:
    """Whether the rows that it trains on are never divided again."""
    return len({fault.cut for fault in detection.faults}) == 1
