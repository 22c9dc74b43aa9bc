"""LKL101: move a step to below the split, fit it on the training side, and apply it to each."""

import ast
from itertools import pairwise

from leaklint.checks.detection import Detection
from leaklint.domain.steps import Step
from leaklint.fixes.change import Change, Doubt, require
from leaklint.fixes.code.columns import column_names, is_column_key
from leaklint.fixes.code.imports import is_library_function
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import (
    alike,
    assigned_name,
    called,
    holds,
    is_in_place,
    keyword,
    name_of,
    receiver,
    root,
    start,
)
from leaklint.fixes.code.variables import is_steady, mentions, readers
from leaklint.fixes.edits.layout import move
from leaklint.fixes.edits.naming import imported
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.column_path import ColumnPath
from leaklint.fixes.steps.splits import Split, next_split, training_side

_ROW_WISE = frozenset(
    """fillna clip astype toarray todense reshape ravel flatten to_numpy round abs DataFrame where
    transform fit_transform""".split()  # noqa: SIM905
)
_NOT_ROW_WISE = "the statement does more than apply the step"


def split_first(program: Program, detection: Detection, despite_looks: bool = False) -> Change:
    return _Mover(program, detection, despite_looks).change()


def split_first_despite_looks(program: Program, detection: Detection) -> Change:
    """The last resort, since a `head()` in between will show the columns as they were."""
    return split_first(program, detection, despite_looks=True)


class _Mover:
    def __init__(self, program: Program, detection: Detection, despite_looks: bool) -> None:
        self.program = program
        self.despite_looks = despite_looks
        self.result = Change()
        self.steps = learning.steps_of(program, detection, self.result)
        self.side = training_side(detection)
        self.result.is_complete = learning.has_one_cut(detection)
        self.state: set[str] = set()
        """The variables that hold what was learned."""
        self.applying = self._applying_statement()
        learners = {program.statement(step.site.node) for step in self.steps} - {self.applying}
        self.group = [*sorted(learners, key=start), self.applying]
        self.state |= {name for name in map(assigned_name, learners) if name}

    def _applying_statement(self) -> ast.stmt:
        program, step = self.program, self.steps[0]
        statement = program.statement(step.site.node)
        if all(map(learning.is_statistic, self.steps)):
            applied = {step.applied for step in self.steps}.pop()
            return applied if isinstance(applied, ast.stmt) else statement
        require(len(self.steps) == 1, _NOT_ROW_WISE)
        call = learning.call_of(step)
        if _scaler_class(step):
            return statement
        require(learning.is_fitted(step), "the step is a function with no fitted form")
        subject = learning.subject_of(call)
        self.state |= {name_of(subject)} - {""}
        if called(call) == "fit_transform":
            require(isinstance(subject, ast.Name | ast.Call), "the fitted object has no name")
            return statement
        require(called(call) == "fit" and program.parents[call] is statement, _NOT_ROW_WISE)
        users = readers(program, assigned_name(statement) or name_of(subject), statement)
        require(users, "the fitted object has no name")
        return program.statement(users[0])

    def change(self) -> Change:
        program = self.program
        require(all(s in program.block(self.applying) for s in self.group), _NOT_ROW_WISE)
        target, value = _target_and_value(self.applying)
        if not assigned_name(self.applying):
            require(not _is_shared(program, root(target)), "the table also goes by another name")
        if isinstance(target, ast.Name):
            table, split, position = self._whole_table(target)
        else:
            table, split, position = self._columns(target)
        self.table, self.split = table, split
        self._require_row_wise(value)
        self._require_undisturbed()
        code = self._code(target, value, *split.parts(position, self.side))
        self.result.insert_after(split.statement, *code)
        return self.result

    def _whole_table(self, target: ast.Name) -> tuple[ast.expr, Split, int]:
        program = self.program
        data = learning.data_of(self.steps[0])
        table = learning.table_in(program, data) if learning.is_statistic(self.steps[0]) else data
        split = next_split(program, self.applying, target.id)
        position = split.position_of(target.id)
        given = split.call.args[position]
        others = [m for m in readers(program, target.id, self.applying) if m is not given]
        require(not others, "the transformed table is also used elsewhere")
        if not alike(table, given):
            self.result.replaced[given] = program.quote(table)
        for name in program.ids_in(table):
            require(self._is_left_alone(name, split), "the table changes before the split")
        return table, split, position

    def _columns(self, target: ast.expr) -> tuple[ast.expr, Split, int]:
        program = self.program
        if not isinstance(target, ast.Subscript) or not isinstance(target.value, ast.Name):
            raise Doubt(_NOT_ROW_WISE)
        table, columns = target.value, column_names(program, target.slice)
        require(is_column_key(program, target.slice), _NOT_ROW_WISE)
        for mention in (n for s in self.group for n in program.names_in(s) if n.id == table.id):
            up = program.parents[mention]
            key = up.slice if isinstance(up, ast.Subscript) else None
            is_same = alike(key, target.slice) or (
                columns and column_names(program, key) == columns
            )
            require(is_same, "the step reads other columns than it writes")
        require(
            is_steady(program, [table.id], self.group[0], self.applying),
            "the table changes before the step is applied",
        )
        path = ColumnPath(program, columns, self.despite_looks)
        return table, *path.to_split(table.id, self.applying)

    def _is_left_alone(self, name: str, split: Split) -> bool:
        stops = [*self.group, split.statement]
        pairs = pairwise(stops)
        return all(is_steady(self.program, [name], *pair) for pair in pairs)

    def _require_undisturbed(self) -> None:
        """What the moved code reads must be the same below, and nobody may need it earlier."""
        program, split = self.program, self.split
        tables = {*program.ids_in(self.table), *map(name_of, split.call.args)}
        for name in {n for statement in self.group for n in program.ids_in(statement)} - tables:
            require(self._is_left_alone(name, split), f"`{name}` changes before the split")
            require(name not in split.targets, f"`{name}` changes before the split")
        for name in self.state:
            require(name not in program.unread_words, f"`{name}` is used by code that was not read")
            for mention in mentions(program, name, self.applying):
                is_early = start(self.group[0]) < start(mention) < start(split.statement)
                is_outside = program.scope(mention) is not program.scope(self.applying)
                is_needed = is_early or is_outside or holds(split.statement, mention)
                require(
                    not is_needed or program.statement(mention) in self.group,
                    "code before the split needs the fitted step",
                )

    def _require_row_wise(self, node: ast.expr) -> None:
        """Each row of the result must come from one row of the table and from what was learned."""
        learned = {learning.whole_statistic(self.program, step): step for step in self.steps}
        if alike(node, self.table) or isinstance(node, ast.Constant) or name_of(node) in self.state:
            return
        parts: list[ast.expr | None]
        match node:
            case _ if node in learned:
                parts = [learning.data_of(learned[node])]
            case ast.BinOp(left=left, right=right) | ast.Compare(left=left, comparators=[right]):
                parts = [left, right]
            case ast.UnaryOp(operand=inner) | ast.Attribute(value=inner, attr="values" | "index"):
                parts = [inner]
            case ast.Subscript(value=inner, slice=key) if is_column_key(self.program, key):
                parts = [inner]
            case ast.Dict(values=values):
                parts = [*values]
            case ast.Call(args=arguments) if called(node) in _ROW_WISE:
                is_method = not is_library_function(self.program, node)
                parts = [receiver(node) if is_method else None]
                if called(node) != "astype":
                    parts += arguments
                    parts += (given.value for given in node.keywords if given.arg != "columns")
            case _:
                raise Doubt(_NOT_ROW_WISE)
        for part in filter(None, parts):
            self._require_row_wise(part)

    def _code(self, target: ast.expr, value: ast.expr, train: str, test: str) -> list[str]:
        program, change = self.program, self.result
        code: list[str] = []
        for learner in self.group[:-1]:
            require(self._tables_in(learner), "the step learns from another table")
            code += move(
                program, change, learner, [program.quote(learner, self._on(learner, train))]
            )
        setup: list[str] = []
        on_train: dict[ast.expr, str] = {}
        on_test: dict[ast.expr, str] = {}
        hoisted: dict[str, str] = {}
        for step in self.steps:
            call = learning.whole_statistic(program, step)
            if not holds(value, call):
                continue
            if not learning.is_statistic(step):
                on_train[call], on_test[call] = self._fitted(step, train, test, setup)
                continue
            if (key := ast.dump(call)) not in hoisted:
                hoisted[key] = learning.statistic_name(program, change, step, "train")
                setup.append(f"{hoisted[key]} = {program.quote(call, self._on(call, train))}")
            on_train[call] = on_test[call] = hoisted[key]
        sides = [self._side(target, value, *side) for side in ((train, on_train), (test, on_test))]
        return [*code, *move(program, change, self.applying, [*setup, *sides])]

    def _fitted(self, step: Step, train: str, test: str, setup: list[str]) -> tuple[str, str]:
        """The calls that stand for a `fit_transform`, or a scaling function, on each side."""
        program, call, data = self.program, learning.call_of(step), learning.data_of(step)
        replacements = self._on(call, train)
        if maker := _scaler_class(step):
            subject = learning.object_name(program, self.result, maker)
            maker = imported(program, self.result, f"sklearn.preprocessing.{maker}", self.applying)
            setup.append(f"{subject} = {maker}()")
            replacements[call.func] = f"{subject}.fit_transform"
        elif not (subject := name_of(learning.subject_of(call))):
            subject = learning.object_name(program, self.result, step.learner.name)
            setup.append(f"{subject} = {program.quote(learning.subject_of(call))}")
            replacements[learning.subject_of(call)] = subject
        held_out = program.quote(data, self._on(data, test))
        return program.quote(call, replacements), f"{subject}.transform({held_out})"

    def _side(self, target: ast.expr, value: ast.expr, part: str, done: dict[ast.expr, str]) -> str:
        program = self.program
        tables = self._on(value, part, labels=False).items()
        replacements = done | {t: part for t, _ in tables if not any(holds(d, t) for d in done)}
        code = program.quote(value, replacements)
        if isinstance(value, ast.Call) and is_in_place(value):
            # On a column of a part, `inplace` would change a copy.
            given: list[ast.expr | ast.keyword] = [*value.args]
            given += (one for one in value.keywords if one.arg != "inplace")
            code = f"{self._quote(value.func, replacements)}({self._listed(given, replacements)})"
        elif any(called(node) == "DataFrame" for node in ast.walk(value)):
            code = self._with_index(value, code, part)
        left = part if isinstance(target, ast.Name) else self._quote(target, self._on(target, part))
        return f"{left} = {code}"

    def _with_index(self, value: ast.expr, code: str, part: str) -> str:
        """A new frame must keep the index of its part, which the labels share."""
        if not isinstance(value, ast.Call) or called(value) != "DataFrame":
            raise Doubt(_NOT_ROW_WISE)
        if keyword(value, "index"):
            return code
        columns = keyword(value, "columns")
        is_frame = isinstance(columns, ast.Attribute) and alike(columns.value, self.table)
        require(is_frame and len(value.args) == 1, "the frame loses its index")
        return learning.with_keyword(code, f"index={part}.index")

    def _listed(self, given: list[ast.expr | ast.keyword], done: dict[ast.expr, str]) -> str:
        return ", ".join(
            f"{one.arg}={self._quote(one.value, done)}"
            if isinstance(one, ast.keyword)
            else self._quote(one, done)
            for one in given
        )

    def _quote(self, node: ast.expr, replacements: dict[ast.expr, str]) -> str:
        return self.program.quote(node, {n: c for n, c in replacements.items() if holds(node, n)})

    def _tables_in(self, node: ast.AST) -> list[ast.expr]:
        kind = type(self.table)
        return [n for n in ast.walk(node) if type(n) is kind and alike(n, self.table)]

    def _on(self, node: ast.AST, part: str, labels: bool = True) -> dict[ast.expr, str]:
        """What turns code about the whole table into code about a part."""
        replacements = dict.fromkeys(self._tables_in(node), part)
        for step in self.steps if labels else ():
            call = learning.call_of(step)
            if learning.is_fitted(step) and call in ast.walk(node):
                given = [*call.args, *(k.value for k in call.keywords)]
                for extra in (one for one in given if one is not learning.data_of(step)):
                    position = self.split.position_of(name_of(extra) or "the labels")
                    replacements[extra] = self.split.parts(position, self.side)[0]
        return replacements


def _is_shared(program: Program, table: ast.Name | None) -> bool:
    """Whether a change in place is seen through a parameter, a second name or a list."""
    if table is None or table.id in program.declared:
        return True
    for mention in mentions(program, table.id, table):
        up = program.parents[mention]
        is_listed = isinstance(up, ast.List) and isinstance(program.parents[up], ast.Assign)
        is_alias = isinstance(up, ast.Assign) and isinstance(up.value, ast.Name)
        if (is_listed or is_alias) and start(mention) < start(table):
            return True
    return False


def _scaler_class(step: Step) -> str:
    """The class that does what a function does with its defaults."""
    call = learning.call_of(step)
    classes = {
        "scale": "StandardScaler",
        "minmax_scale": "MinMaxScaler",
        "robust_scale": "RobustScaler",
        "maxabs_scale": "MaxAbsScaler",
    }
    # The functions take one column as a vector, which the classes refuse.
    is_plain = len(call.args) == 1 and not call.keywords and isinstance(call.args[0], ast.Name)
    return classes.get(step.learner.name, "") if is_plain and step.learner.built is None else ""


def _target_and_value(statement: ast.stmt) -> tuple[ast.expr, ast.expr]:
    match statement:
        case ast.Assign(targets=[target], value=value):
            return target, value
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=target, attr="fillna")) as call):
            if is_in_place(call):
                return target, call
    raise Doubt(_NOT_ROW_WISE)
