"""Following altered values forwards, to every expression that they reach."""

import ast
from typing import NamedTuple

from leaklint.fixes.change import Altered, Aspect
from leaklint.fixes.code.call_effects import TRANSFORMS, effect_of
from leaklint.fixes.code.columns import columns_picked, concerning
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import (
    FUNCTIONS,
    SCORING,
    argument,
    arguments,
    called,
    end,
    is_stored,
    parameters_given,
    receiver,
    root,
    start,
)
from leaklint.fixes.code.table_types import type_of
from leaklint.fixes.code.variables import definition, readers, value_of
from leaklint.libraries.step_making import STATISTICS

PRINTING = frozenset({"print", "display", "format", "str", "repr"})
PREDICTING = frozenset({"predict", "predict_proba", "predict_log_proba", "decision_function"})
_NOTHING = Aspect(0)
_OF_THE_WHOLE = Aspect.LENGTH | Aspect.INDEX | Aspect.TYPE
_BY_COLUMN = ("coef_", "feature_importances_", "feature_log_prob_", "components_", "scores_")
_SIZES = Aspect.LENGTH | Aspect.COLUMNS


class Reached(NamedTuple):
    aspects: Aspect
    columns: frozenset[str] | None = None
    """The columns that are altered, if the rest of the table is not."""
    caller: ast.Call | None = None
    """The call that took it into the helper where it is now."""
    goes_on: bool = True


def spread(program: Program, altered: list[Altered]) -> list[tuple[ast.expr, Reached]]:
    """Each expression whose value is altered, and how."""
    flow = _Flow(program)
    for node, aspects, _, goes_on in altered:
        if not goes_on:
            continue
        if isinstance(node, ast.Name) and is_stored(node):
            flow.into_variable(node, Reached(aspects))
        else:
            flow.reach(node, Reached(aspects))
    for node, how in flow.found:  # which grows meanwhile
        flow.pass_on(node, how)
    return flow.found + [
        (one.node, Reached(one.aspects, goes_on=False)) for one in altered if not one.goes_on
    ]


class _Flow:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._seen: set[tuple[ast.expr, Reached]] = set()
        self.found: list[tuple[ast.expr, Reached]] = []

    def reach(self, node: ast.expr, how: Reached, keeping: Aspect = ~_NOTHING) -> None:
        entry = node, how._replace(aspects=how.aspects & keeping)
        if entry[1].aspects and entry not in self._seen:
            self._seen.add(entry)
            self.found.append(entry)

    def into_variable(self, name: ast.Name, how: Reached) -> None:
        program = self._program
        statement = program.statement(name)
        among = concerning(program, name.id, name, how.columns)
        for reader in readers(program, name.id, statement, among):
            self.reach(reader, how)

    def pass_on(self, node: ast.expr, how: Reached) -> None:
        program = self._program
        up = program.parents[node]
        if isinstance(up, ast.comprehension) and node is up.iter:
            self._into_loop(program.parents[up], up.target, how, ~_OF_THE_WHOLE)
        if isinstance(up, ast.keyword | ast.comprehension):
            up = program.parents[up]
        match up:
            case ast.Assign(targets=targets) if node is up.value:
                for target in targets:
                    self._assign(target, how)
            case (
                ast.AugAssign(target=target) | ast.AnnAssign(target=target) | ast.NamedExpr(target)
            ):
                self._assign(target, how)
            case ast.For(target=target, iter=ast.List() | ast.Tuple()):
                self._into_loop(up, target, how, ~_NOTHING)
            case ast.For(target=target) if type_of(program, node) != "frame":  # which gives names
                self._into_loop(up, target, how, ~_OF_THE_WHOLE)
            case ast.Return():
                function = getattr(program.scope(up), "name", "")
                for call in [how.caller] if how.caller else program.calls_by_name.get(function, ()):
                    self.reach(call, how._replace(caller=None))
            case ast.Tuple() | ast.Call() if targets := self._unpacked_into(up, node):
                for target in targets:
                    self._assign(target, how)
            case ast.Call():
                self._through_call(up, node, how)
            case ast.Attribute(attr="shape" | "size" | "columns"):
                self.reach(up, how, _SIZES if up.attr != "columns" else Aspect.COLUMNS)
            case ast.Attribute(attr=name):
                self.reach(
                    up, how, ~Aspect.TYPE & ~(Aspect.INDEX if name == "values" else _NOTHING)
                )
            case ast.Tuple() | ast.List() | ast.Dict() | ast.IfExp() | ast.Starred():
                self.reach(up, how)
            case ast.expr() if not isinstance(up, ast.FormattedValue):
                self.reach(up, how, ~Aspect.TYPE)

    def _assign(self, target: ast.expr, how: Reached) -> None:
        if isinstance(target, ast.Name):
            self.into_variable(target, how)
        elif isinstance(target, ast.Tuple | ast.List):
            for part in target.elts:
                self._assign(part, how)
        elif isinstance(target, ast.Attribute) and getattr(target.value, "id", "") == "self":
            for read in self._program.attribute_reads.get(target.attr, ()):
                self.reach(read, how)
        elif table := root(target):
            columns = columns_picked(self._program, table)
            self.into_variable(table, how._replace(columns=columns))
            for given in self._given_for(table):  # a helper writes into its caller's table
                self.into_variable(given, how._replace(columns=columns, caller=None))

    def _given_for(self, name: ast.Name) -> list[ast.Name]:
        """The variables that the calls of a helper pass for one of its parameters."""
        program, helper = self._program, self._program.scope(name)
        if not isinstance(helper, FUNCTIONS) or definition(
            program, name.id, program.statement(name)
        ):
            return []
        return [
            given
            for call in program.calls_by_name.get(helper.name, ())
            for given in arguments(call)
            if isinstance(given, ast.Name) and name.id in parameters_given(helper, call, given)
        ]

    def _unpacked_into(self, whole: ast.expr, part: ast.expr) -> list[ast.expr]:
        """The targets that one value of `a, b = x, y`, or one argument of a split, goes to."""
        match whole, self._program.parents[whole]:
            case ast.Tuple(elts=parts), ast.Assign(targets=[ast.Tuple(elts=targets)]):
                each = 1
            case ast.Call(args=parts), ast.Assign(targets=[ast.Tuple(elts=targets)]):
                each = 2 if called(whole) == "train_test_split" else 0
            case _:
                return []
        is_paired = part in parts and len(targets) == each * len(parts)
        return targets[each * parts.index(part) :][:each] if is_paired else []

    def _into_loop(self, loop: ast.AST, target: ast.expr, how: Reached, keeping: Aspect) -> None:
        """`for table in (train, test):`, or `for row in X_test:`."""
        assert isinstance(loop, ast.stmt | ast.expr)
        program, counters = self._program, self._program.ids_in(target)
        for name in program.names_in(loop):
            if name.id in counters and not is_stored(name):
                picked = columns_picked(program, name)
                if not (picked and how.columns) or not picked.isdisjoint(how.columns):
                    self.reach(name, how, keeping)

    def _through_call(self, call: ast.Call, node: ast.expr, how: Reached) -> None:
        program, name = self._program, called(call)
        is_given = node is not call.func
        if is_given and program.functions(name):
            for helper in program.functions(name):
                self._into_helper(helper, call, node, how)
        elif is_given and name in ("append", "extend") and (container := root(receiver(call))):
            self.into_variable(container, how)
            self.reach(call, how)
        elif is_given and name == "fit":
            for weights in weights_read(program, program.statement(call)):
                self.reach(weights, Reached(how.aspects), Aspect.COLUMNS)
        elif name in PRINTING or name.endswith((*SCORING, "from_estimator", "from_predictions")):
            return
        elif name in PREDICTING or name == "cross_val_predict":
            self.reach(call, how._replace(columns=None), Aspect.LENGTH)
        elif name == "inverse_transform":
            self.reach(call, how._replace(columns=None), _SIZES)
        elif name in TRANSFORMS:
            self.reach(call, how._replace(columns=None), _SIZES if is_given else ~_NOTHING)
        elif name in STATISTICS or name == "unique":
            self.reach(call, how, Aspect.COLUMNS)
        elif name == "pad_sequences" and argument(call, 1, "maxlen"):
            self.reach(call, how, Aspect.LENGTH)
        elif name == "train_test_split":
            self.reach(call, how)
        else:
            known = effect_of(program, call)
            if name == "len":
                self.reach(call, how, _SIZES)
                return
            is_bare = known and known[1].returns in ("array", "list", "sparse")
            self.reach(call, how, ~Aspect.TYPE & ~(Aspect.INDEX if is_bare else _NOTHING))

    def _into_helper(self, helper: ast.AST, call: ast.Call, node: ast.expr, how: Reached) -> None:
        assert isinstance(helper, FUNCTIONS)
        program = self._program
        for parameter in parameters_given(helper, call, node):
            among = concerning(program, parameter, helper.body[0], how.columns)
            for mention in among.names:
                if not is_stored(mention):
                    self.reach(mention, how._replace(caller=call))


def weights_read(program: Program, fit: ast.stmt) -> list[ast.Attribute]:
    """`model.coef_` has an entry for each column. A model that is built further down is another."""
    return [
        read
        for name in _BY_COLUMN
        for read in program.attribute_reads.get(name, ())
        if start(value_of(program, read.value)) < end(fit)
        or value_of(program, read.value) is read.value
    ]
