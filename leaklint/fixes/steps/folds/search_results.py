"""A search takes raw rows once its model is a pipeline. The code below it has transformed ones."""

import ast

from leaklint.fixes.change import Change, Doubt, require
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import (
    arguments,
    assigned_name,
    called,
    is_constant,
    keyword,
    name_of,
    receiver,
)
from leaklint.fixes.edits.layout import take_code
from leaklint.fixes.edits.naming import fresh_name, imported
from leaklint.fixes.steps.folds.before_folds import Chain, RawNames
from leaklint.fixes.steps.folds.parameter_names import (
    DEPENDS,
    can_be_unprefixed,
    unprefix_best_parameters,
    unprefix_results,
    unprefixed,
)
from leaklint.fixes.steps.folds.searches import Search

_WHY = "# Other code gets the best model as it did before, without the steps."


class NeedsBothTables(Doubt):
    """The best model has to be fitted again, on the transformed table."""


class SearchResults:
    """`is_repeatable`: the steps in the best pipeline give the same table as those outside it."""

    def __init__(
        self, program: Program, change: Change, search: Search, is_repeatable: bool, has_both: bool
    ) -> None:
        self._program = program
        self._change = change
        self._search = search
        self._is_repeatable = is_repeatable
        self._has_both = has_both
        self._statement = program.statement(search.fit)
        self._name = ""
        """Empty where the statement goes straight on to use the search."""
        if program.parents[search.fit] is self._statement:
            self._name = assigned_name(self._statement) or name_of(receiver(search.fit))
        self.refits = False
        """Whether new code reads the transformed table."""

    def serve(self, chain: Chain | None, raw_names: RawNames) -> None:
        """With `chain`, the search is given raw rows to predict where the code has them."""
        program, change, search = self._program, self._change, self._search
        for node in search.results:
            unprefix_results(program, change, node)
        if search.leaves or not all(can_be_unprefixed(program, n) for n in search.best_parameters):
            self._unwrap()
            return
        uses = {rows: _call_of(program, rows) for rows in search.used_on}
        # The search's `score` is that of its `scoring`.
        own = ("fit", "score") if keyword(search.built, "scoring") else ("fit",)
        users: list[ast.expr] = [*search.best_models, *search.handed_on]
        left = [use for rows, use in uses.items() if not chain or not chain.has_raw_form(rows)]
        users += filter(None, map(receiver, left))
        is_apart = users and not self._is_repeatable and not self._can_share_a_variable(users)
        if is_apart or any(called(use) in own for use in left):
            self._unwrap()
            return
        for rows, use in uses.items():
            if chain and use not in left:
                chain.pass_raw_held_out(change, raw_names, rows)
        for node in search.best_parameters:
            unprefix_best_parameters(program, change, node)
        change.replaced |= {
            node: f"{take_code(program, change, node)}[-1]" for node in search.shown_models
        }
        if self._is_repeatable:
            for user in users:
                best = "" if user in search.best_models else ".best_estimator_"
                change.replaced[user] = f"{take_code(program, change, user)}{best}[-1]"
        elif users:
            name = fresh_name(program, change, "tuned_model")
            change.insert_after(self._statement, f"{name} = {self._bare_model()}")
            change.replaced |= dict.fromkeys(users, name)

    def _can_share_a_variable(self, users: list[ast.expr]) -> bool:
        program = self._program
        return all(
            program.scope(node) is program.scope(self._statement)
            and program.dominates(self._statement, program.statement(node))
            for node in users
        )

    def _bare_model(self) -> str:
        """One that takes the transformed table."""
        program, fit = self._program, self._search.fit
        is_once = all(called(_call_of(program, rows)) != "fit" for rows in self._search.used_on)
        is_once &= not is_constant(keyword(self._search.built, "refit"), False)
        require(self._name and is_once, "the best model would not take the same columns")
        if self._is_repeatable:
            return f"{self._name}.best_estimator_[-1]"
        if not self._has_both:
            raise NeedsBothTables("the best model would not take the same columns")
        is_fitting = any("fit" in called(one) for one in program.calls_in(fit) if one is not fit)
        is_rebound = any(self._name in program.ids_in(one) for one in arguments(fit))
        require(not (is_fitting or is_rebound), "the best model would not take the same columns")
        self.refits = True
        clone = imported(program, self._change, "sklearn.base.clone", self._statement)
        given = ", ".join(map(program.text, (*fit.args, *fit.keywords)))  # type: ignore[arg-type]
        return f"{clone}({self._name}.best_estimator_[-1]).fit({given})"

    def _unwrap(self) -> None:
        """The search itself is given the results that it had, for code that no edit can follow."""
        program, search, name = self._program, self._search, self._name
        is_once = all(called(_call_of(program, rows)) != "fit" for rows in search.used_on)
        require(name and is_once, DEPENDS)
        lines: list[str] = []
        if not is_constant(keyword(search.built, "refit"), False):
            lines += _WHY, f"{name}.best_estimator_ = {self._bare_model()}"
        else:  # with several scores, it then has no best parameters
            require(isinstance(keyword(search.built, "scoring"), ast.Constant | None), DEPENDS)
        if search.leaves or search.best_parameters:
            lines.append(f"{name}.best_params_ = {unprefixed(f'{name}.best_params_')}")
        self._change.insert_after(self._statement, *lines)


def _call_of(program: Program, rows: ast.expr) -> ast.AST:
    up = program.parents[rows]
    return program.parents[up] if isinstance(up, ast.keyword) else up
