"""A step and the statements that apply it, spelled again for any part of its table."""

import ast
from collections.abc import Callable
from typing import NamedTuple

from leaklint.checks.detection import Detection
from leaklint.domain.steps import Kind, Step
from leaklint.fixes.change import Change, Inapplicable, Line, applies_if, require
from leaklint.fixes.code.call_effects import TRANSFORMS
from leaklint.fixes.code.columns import loop_over
from leaklint.fixes.code.other_names import has_other_name
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.row_wise import NOT_ROW_WISE, RowWise, as_value, target_and_value
from leaklint.fixes.code.syntax import (
    alike,
    arguments,
    assigned_name,
    called,
    holds,
    is_stored,
    keyword,
    name_of,
    receiver,
    root,
    start,
)
from leaklint.fixes.code.table_types import PANDAS, type_of
from leaklint.fixes.code.variables import definition, is_steady, readers
from leaklint.fixes.edits.layout import (
    comments_above,
    is_right_below,
    move,
    move_unchanged,
    take_code,
    trailing_comment,
    with_keyword,
)
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.parts import Parts
from leaklint.fixes.steps.scaling_functions import new_scaler, scaler_class

_OWN_LABEL = "a training row's own label would stay in its encoding"
# Their `fit_transform` keeps a row's own label out of its encoding.
_CROSS_FITTING = frozenset(
    """TargetEncoder LeaveOneOutEncoder CatBoostEncoder MeanTargetEncoder SmoothedTargetEncoder
    """.split()  # noqa: SIM905
)
_LONGEST_CHAIN = 3
_READING_A_TABLE = (ast.Call, ast.Subscript, ast.Attribute)


class Refitted(NamedTuple):
    setup: list[Line]
    training: str
    """The result for the training rows, which must be computed first."""
    of: Callable[[str], str]
    """The result for other rows."""


def _named_by(statement: ast.stmt) -> list[str]:
    """The `low` and the `high` of `low, high = ...`, or the one name of a plain assignment."""
    match statement:
        case ast.Assign(targets=[ast.Tuple(elts=targets)]) if all(map(name_of, targets)):
            return list(map(name_of, targets))
    return [name] if (name := assigned_name(statement)) else []


def _derived_from(program: Program, learners: set[ast.stmt], applying: ast.stmt) -> set[ast.stmt]:
    """`spread = high - low`: arithmetic on the statistics, on the way to their use."""
    found: set[ast.stmt] = set()
    pending = [applying] if learners else []
    for user in pending:
        for name in program.names_in(user):
            given = None if is_stored(name) else definition(program, name.id, user)
            if given is None or given in found or given in learners or not _named_by(given):
                continue
            is_later = start(given) > min(map(start, learners))
            is_arithmetic = isinstance(getattr(given, "value", None), ast.BinOp | ast.Tuple)
            is_arithmetic &= not any(isinstance(n, _READING_A_TABLE) for n in ast.walk(given))
            if is_later and is_arithmetic and program.are_siblings(given, applying):
                found.add(given)
                pending.append(given)
    known = {name for one in (*learners, *found) for name in _named_by(one)}
    return found if all(program.ids_in(one) <= known for one in found) else set()


class MovedStep:
    def __init__(self, program: Program, change: Change, detection: Detection) -> None:
        self._program = program
        self._change = change
        self.steps = learning.steps_of(program, detection, change)
        self.state: set[str] = set()
        """The variables that hold what was learned."""
        applying = self._applying_statement()
        learners = {program.statement(step.site.node) for step in self.steps} - {applying}
        self._derived = _derived_from(program, learners, applying)
        self._learners = sorted(learners | self._derived, key=start)
        self._chain = [applying]
        self._inlined: dict[ast.expr, ast.expr] = {}
        self.state |= {name for one in self._learners for name in _named_by(one)}
        require(all(program.are_siblings(one, applying) for one in learners), NOT_ROW_WISE)
        calls = {step.site.node for step in self.steps}
        listed = (getattr(getattr(one, "value", None), "elts", ()) for one in learners)
        require(all(map(calls.issuperset, listed)), NOT_ROW_WISE)
        self.target, self.value = target_and_value(applying)
        first = self.steps[0]
        data = learning.data_of(first)
        is_whole = isinstance(self.target, ast.Name) and not learning.is_statistic(first)
        self.table: ast.expr = data if is_whole else learning.table_in(program, data)
        """What stands for all the rows in its code."""
        self.renamed: dict[ast.expr, str] = {}

    @property
    def statements(self) -> list[ast.stmt]:
        return [*self._learners, *self._chain]

    def _applying_statement(self) -> ast.stmt:
        program, step = self._program, self.steps[0]
        statement = program.statement(step.site.node)
        if all(map(learning.is_statistic, self.steps)):
            applied = {step.applied for step in self.steps}
            require(len(applied) == 1, NOT_ROW_WISE)
            return found if isinstance(found := applied.pop(), ast.stmt) else statement
        require(len(self.steps) == 1, NOT_ROW_WISE)
        call = learning.call_of(step)
        if scaler_class(program, self._change, call):
            return statement
        require(learning.is_fitted(step), "the step is a function with no fitted form")
        subject = learning.subject_of(call)
        require(isinstance(subject, ast.Name | ast.Call), "the fitted object is not a variable")
        self.state |= {name_of(subject)} - {""}
        if step.kind is Kind.TARGET:
            is_crossed = step.learner.name in _CROSS_FITTING and (
                called(call) != "fit" or not assigned_name(statement)
            )
            require(is_crossed, _OWN_LABEL)
        if called(call) == "fit_transform" or self._whole(step) is not call:
            return statement
        require(program.parents[call] is statement, NOT_ROW_WISE)
        for user in readers(program, assigned_name(statement) or name_of(subject), statement):
            if getattr(program.parents[user], "attr", "") in TRANSFORMS and start(user) > start(
                call
            ):
                return program.statement(user)
        raise Inapplicable("the step is applied out of sight")

    def _whole(self, step: Step) -> ast.expr:
        """Its call, with the `.transform(X)` that a `fit` goes straight on to."""
        call, parents = learning.call_of(step), self._program.parents
        match parents[parents[call]]:
            case ast.Call(func=ast.Attribute(attr="transform"), args=[_], keywords=[]) as outer:
                if called(call) == "fit" and receiver(outer) is call:
                    require(step.kind is not Kind.TARGET, _OWN_LABEL)
                    return outer
        return learning.whole_statistic(self._program, step)

    def _applied_to(self, step: Step) -> ast.expr:
        whole = self._whole(step)
        is_chained = isinstance(whole, ast.Call) and called(whole) == "transform"
        return whole.args[0] if is_chained else learning.data_of(step)  # type: ignore[attr-defined]

    def follow_chain(self) -> None:
        """Take in `X = X.toarray()` and the like, where nothing else sees the step's own result."""
        program = self._program
        while isinstance(self.target, ast.Name) and len(self._chain) < _LONGEST_CHAIN:
            match readers(program, self.target.id, self._chain[-1]):
                case [user] if assigned_name(statement := program.statement(user)):
                    if not program.are_siblings(statement, self._chain[-1]):
                        return
                    target, value = target_and_value(statement)
                    if start(user) < start(self.target) or not self.extend(user, value):
                        return
                    self.target = target
                    self._chain.append(statement)
                case _:
                    return

    def follow_into_columns(self) -> None:
        """Take in `df[columns] = scaled`, where those are the columns that it learns from."""
        program, last = self._program, self._chain[-1]
        is_picked = isinstance(self.table, ast.Subscript) and name_of(self.table.value)
        if not (is_picked and assigned_name(last)) or self._frames():
            return
        match readers(program, assigned_name(last), last):
            case [user] if isinstance(statement := program.parents[user], ast.Assign):
                target, table = statement.targets[0], root(self.table)
                is_back = len(statement.targets) == 1 and alike(target, self.table)
                if table and is_back and program.dominates(last, statement):
                    if program.are_siblings(last, statement) and self.extend(user, user):
                        self.target, self.table = target, table
                        self._chain.append(statement)

    def extend(self, result: ast.Name, around: ast.expr) -> bool:
        """Take in an expression of its result, if that works row by row."""
        self._inlined[result] = self.value
        if not self._is_row_wise(around):
            del self._inlined[result]
            return False
        self.value = around
        return True

    def require_row_wise(self) -> None:
        applies_if(self._is_row_wise(self.value), NOT_ROW_WISE)

    def _is_row_wise(self, node: ast.expr) -> bool:
        """Each row of the result comes from one row of the table and from what was learned."""
        return RowWise(self._program, self.table, self.target, self._inputs).holds_for(node)

    def _inputs(self, node: ast.expr) -> list[ast.expr] | None:
        if node in self._inlined:
            return [self._inlined[node]]
        if name_of(node) in self.state:
            return []
        for step in self.steps:
            if self._whole(step) is node:
                return [learning.data_of(step), self._applied_to(step)]
        is_applied = called(node) in TRANSFORMS and called(node) != "fit_transform"
        if is_applied and isinstance(node, ast.Call) and name_of(receiver(node)) in self.state:
            return [*node.args, *(one.value for one in node.keywords if one.arg != "mode")]
        return None

    @property
    def makes_frame(self) -> bool:
        """Whether its result gets a new index, which numbers the rows that it is given."""
        return any(not keyword(call, "index") for call in self._frames())

    def _frames(self) -> list[ast.Call]:
        calls = (self._program.calls_in(one) for one in (self.value, *self._inlined.values()))
        return [
            call for found in calls for call in found if called(call) in ("DataFrame", "Series")
        ]

    def require_undisturbed(self, until: ast.stmt, rebound: set[str]) -> None:
        """What its code reads must be the same where it goes, below code that binds `rebound`."""
        program, own = self._program, self.statements
        stops = [*own, until]
        table_names = {name for part in self._tables_in(*own) for name in program.names_in(part)}
        if written := root(self.target) if not name_of(self.target) else None:
            table_names.add(written)
        for at, statement in enumerate(own):
            for name in program.names_in(statement):
                if isinstance(name.ctx, ast.Store) or name in self._inlined:
                    continue
                if (loop := loop_over(program, name)) and not holds(loop, until):
                    continue  # the loop moves too
                pairs = zip(stops[at:], stops[at + 1 :], strict=False)
                is_same = all(is_steady(program, [name.id], *pair) for pair in pairs)
                if name in table_names:
                    is_same |= not isinstance(self.target, ast.Name)  # its columns are followed
                elif name not in self._labels():
                    is_same &= name.id not in rebound and name.id not in map(
                        assigned_name, self._chain
                    )
                require(is_same, f"`{name.id}` changes before the split")
        for kept in self.state.difference(*map(_named_by, own)):
            require(
                not has_other_name(program, kept, own[0]), f"`{kept}` also goes by another name"
            )

    def _labels(self) -> list[ast.expr]:
        """What a fit is given beside its table."""
        fits = [step for step in self.steps if learning.is_fitted(step)]
        given = ((step, one) for step in fits for one in arguments(learning.call_of(step)))
        return [one for step, one in given if one is not learning.data_of(step)]

    def refitted(self, training: str, part_of: Callable[[ast.expr], str]) -> Refitted:
        """Take its statements away. `part_of` gives the training part of the labels."""
        program, change = self._program, self._change
        labels = {given: part_of(given) for given in self._labels()}
        setup = self._constructor_with_comment()
        fitted: dict[ast.expr, str] = {}
        learned: dict[ast.expr, Callable[[str], str]] = {}
        if self._learners and self.steps[0].kind is Kind.TARGET:
            # `fit` and then `transform` would encode each training row with its own label.
            applied = self._transform_call()
            fitted[applied], learned[applied] = self._fitted(self.steps[0], training, labels, setup)
            change.removed += self._learners
            setup += self._learners
        for learner in self._learners if not fitted else ():
            is_own = learner in self._derived or self._tables_in(learner)
            require(is_own, "the step learns from another table")
            code = program.quote(
                learner, self._on(learner, training) | labels | self._taken(learner)
            )
            setup += move(program, change, learner, [code])
        setup += self._chain
        change.moved += self._chain
        hoisted: dict[str, str] = {}
        for step in self.steps:
            call = self._whole(step)
            if program.statement(call) in self._learners:
                continue
            if not learning.is_statistic(step):
                fitted[call], learned[call] = self._fitted(step, training, labels, setup)
                continue
            if (key := ast.dump(call)) not in hoisted:
                hoisted[key] = learning.statistic_name(program, change, step, "train")
                setup.append(f"{hoisted[key]} = {program.quote(call, self._on(call, training))}")
            fitted[call] = hoisted[key]

        def of(part: str) -> str:
            return self._spelled(
                self.value, part, fitted | {c: f(part) for c, f in learned.items()}
            )

        return Refitted(setup, self._spelled(self.value, training, fitted), of)

    def code_for(
        self, parts: Parts, target: Callable[[str], str]
    ) -> tuple[list[Line], Callable[[str], str]]:
        """The lines for the parts, and the code that transforms any other table."""
        setup, training, of = self.refitted(parts.training, parts.training_part_of)
        others = (f"{target(part)} = {of(part)}" for part in parts.others)
        return [*setup, f"{target(parts.training)} = {training}{self.comments}", *others], of

    @property
    def state_users(self) -> list[ast.Name]:
        """Whatever may read what it learned, its own statements among them."""
        program = self._program

        def first_with(name: str) -> ast.stmt:
            return next(one for one in self.statements if name in program.ids_in(one))

        return [u for name in sorted(self.state) for u in readers(program, name, first_with(name))]

    @property
    def comments(self) -> str:
        """Those that end the lines of the statements that are joined into one."""
        return "".join(trailing_comment(self._program, statement) for statement in self._chain)

    def _constructor_with_comment(self) -> list[Line]:
        """`# Scale`, then `scaler = StandardScaler()`, then the step: the three stay together."""
        program, first = self._program, self.statements[0]
        above = next(program.preceding(first), first)
        is_own = assigned_name(above) in self.state and program.are_siblings(above, first)
        if is_own and is_right_below(program, above, first) and comments_above(program, above):
            if not any(name.id not in program.declared for name in program.names_in(above)[1:]):
                return move_unchanged(program, self._change, above)
        return []

    def _transform_call(self) -> ast.Call:
        calls = self._program.calls_in(self._chain[0])
        [call, *others] = (one for one in calls if called(one) == "transform")
        is_same = alike(next(iter(call.args), None), learning.data_of(self.steps[0]))
        require(is_same and not others, NOT_ROW_WISE)
        return call

    def _taken(self, statement: ast.stmt) -> dict[ast.expr, str]:
        replaced = self._change.replaced
        return {part: replaced.pop(part) for part in list(replaced) if holds(statement, part)}

    def _fitted(
        self, step: Step, training: str, labels: dict[ast.expr, str], setup: list[Line]
    ) -> tuple[str, Callable[[str], str]]:
        """The calls that stand for a `fit_transform`, or for a scaling function."""
        program, change = self._program, self._change
        call, data, whole = learning.call_of(step), self._applied_to(step), self._whole(step)
        replacements = self._on(whole, training) | labels
        if not learning.is_fitted(step):
            subject, built_by = new_scaler(program, change, call, self._chain[0])
            setup.append(built_by)
            replacements[call.func] = f"{subject}.fit_transform"
        elif not (subject := name_of(built := learning.subject_of(call))):
            subject = learning.object_name(program, change, step.learner.name)
            setup.append(f"{subject} = {take_code(program, change, built)}")
            replacements = {n: c for n, c in replacements.items() if not holds(built, n)}
            replacements[built] = subject
        elif called(call) == "fit" and whole is call:
            replacements[call.func] = f"{subject}.fit_transform"

        def transformed(part: str) -> str:
            return f"{subject}.transform({program.quote(data, self._on(data, part))})"

        return program.quote(whole, replacements), transformed

    def _spelled(self, node: ast.expr, part: str, done: dict[ast.expr, str]) -> str:
        program = self._program
        if node in self._inlined:
            return self._spelled(self._inlined[node], part, done)
        replacements = dict(done)
        for name, value in self._inlined.items():
            if holds(node, name):
                replacements[name] = self._spelled(value, part, done)
        for frame in self._frames():
            if index := keyword(frame, "index"):
                replacements[index] = f"{part}.index"
        for inner, code in self._on(node, part).items():
            if not any(holds(other, inner) for other in replacements):
                replacements[inner] = code
        code = as_value(program, node, replacements)
        is_new_frame = node in self._frames() and isinstance(node, ast.Call) and len(node.args) == 1
        if is_new_frame and not keyword(node, "index") and self._has_index:  # type: ignore[arg-type]
            # A part's frame takes the index of that part, which its labels share.
            return (
                code
                if part == program.text(self.table)
                else with_keyword(code, f"index={part}.index")
            )
        return code

    @property
    def _has_index(self) -> bool:
        columns = (keyword(frame, "columns") for frame in self._frames())
        return type_of(self._program, self.table) in PANDAS or any(
            isinstance(one, ast.Attribute) and alike(one.value, self.table) for one in columns
        )

    def _tables_in(self, *nodes: ast.expr | ast.stmt) -> list[ast.expr]:
        kind = type(self.table)
        found = (inner for node in nodes for inner in ast.walk(node) if type(inner) is kind)
        return [inner for inner in found if alike(inner, self.table) and inner not in self._inlined]

    def _on(self, node: ast.expr | ast.stmt, part: str) -> dict[ast.expr, str]:
        """What turns code about the whole table into code about a part."""
        return dict.fromkeys(self._tables_in(node), part) | self.renamed
