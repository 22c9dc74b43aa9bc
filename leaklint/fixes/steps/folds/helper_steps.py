"""A helper that cross-validates models of its own is handed the steps, in a new parameter."""

import ast

from leaklint.fixes.change import Change, require
from leaklint.fixes.code.imports import package_of
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import called, keyword, name_of
from leaklint.fixes.edits.layout import take_code, with_keyword
from leaklint.fixes.edits.naming import fresh_name, imported
from leaklint.fixes.steps.folds.before_folds import Chain, RawNames
from leaklint.fixes.steps.folds.parameter_names import prefix_parameter, prefix_parameters
from leaklint.fixes.steps.folds.search_results import NeedsBothTables, SearchResults
from leaklint.fixes.steps.folds.searches import Search
from leaklint.fixes.steps.folds.validations import Validation, parameter_in
from leaklint.fixes.steps.folds.within_folds import is_repeatable
from leaklint.fixes.steps.helper_calls import added_parameter, earlier_parameter

_TWO_PIPELINES = "the helper needs two pipelines"


class HelperSteps:
    """`Pipeline([*steps, ("model", model)])` also works with none, for the other callers.

    With `with_both`, or where it has other uses for its tables, it gets the raw ones beside them.
    """

    def __init__(self, program: Program, change: Change, with_both: bool) -> None:
        self._program = program
        self._change = change
        self._with_both = with_both
        self._added: dict[ast.FunctionDef, list[str]] = {}
        """The parameters for the steps, and for the raw features and labels if it needs those."""
        self._kinds: set[tuple[ast.FunctionDef, str, bool, bool]] = set()
        self._wrapped: set[ast.expr] = set()
        self._arguments: dict[ast.Call, str] = {}

    def hand_over(
        self, given: Validation, search: Search | None, chain: Chain, raw_names: RawNames
    ) -> None:
        program, change, call = self._program, self._change, given.helper_call
        model = search.model if search else given.model
        helper = program.scope(model)
        assert isinstance(helper, ast.FunctionDef) and call is not None
        require(not (chain.resamples and given.labels is None), "the labels are not in sight")
        is_same = is_repeatable(program, chain)
        if earlier := earlier_parameter(program, helper, "steps", "()"):
            names = self._reuse(given, search, chain, earlier, is_same)
        else:
            names = self._parameters(helper, given, chain)
            if search and not is_same and len(names) == 1 and model in self._wrapped:
                raise NeedsBothTables("the best model would not take the same columns")
            if model not in self._wrapped:
                self._wrapped.add(model)
                self._wrap(given, search, chain, names, is_same)
        pairs = (f'("{word}", {code})' for word, code in chain.steps(change, given.at).items())
        values = [f"[{', '.join(pairs)}]"]
        if names[1:]:
            chain.is_needed = True
            values += chain.raw_features(change, raw_names), chain.raw_labels(change, raw_names)
        else:
            chain.pass_raw(change, raw_names)
        passed = ", ".join(f"{n}={value}" for n, value in zip(names, values, strict=False) if value)
        require(self._arguments.setdefault(call, passed) == passed, _TWO_PIPELINES)

    def finish(self) -> None:
        """Last, since the other edits of a call have to be made by then."""
        for call, passed in self._arguments.items():
            code = take_code(self._program, self._change, call)
            self._change.replaced[call] = with_keyword(code, passed)

    def _parameters(self, helper: ast.FunctionDef, given: Validation, chain: Chain) -> list[str]:
        program, change = self._program, self._change
        tables = [name_of(parameter_in(one)) for one in given.inside]
        has_both = self._with_both or given.is_shared
        self._kinds.add((helper, tables[0], chain.resamples, has_both))
        require(sum(one[0] is helper for one in self._kinds) == 1, _TWO_PIPELINES)
        if helper not in self._added:
            steps = added_parameter(program, change, helper, "steps", "()")
            needed = tables[: 1 + chain.resamples] if has_both else []
            raw = [fresh_name(program, change, table, "raw") for table in needed]
            last = next(reversed(change.appended))
            change.appended[last] = "".join(f"{one}=None, " for one in raw) + f"{steps}=()"
            self._added[helper] = [steps, *raw]
        return self._added[helper]

    def _wrap(
        self,
        given: Validation,
        search: Search | None,
        chain: Chain,
        names: list[str],
        is_same: bool,
    ) -> None:
        program, change = self._program, self._change
        model = search.model if search else given.model
        package = "imblearn" if chain.resamples else "sklearn"
        top = program.statement(program.scope(model))
        maker = imported(program, change, f"{package}.pipeline.Pipeline", top)
        bare = take_code(program, change, model)
        change.replaced[model] = f'{maker}([*{names[0]}, ("model", {bare})])'
        for table, raw in zip(given.inside, names[1:], strict=False):
            assert table is not None
            change.replaced[table] = f"{program.quote(table)} if {raw} is None else {raw}"
        for curve in (one for one in given.calls if called(one) == "validation_curve"):
            prefix_parameter(program, change, curve)
        if search:
            for grid in search.grids:
                prefix_parameters(program, change, grid)
            has_both = bool(names[1:])
            SearchResults(program, change, search, is_same and not has_both, has_both).serve(
                None, {}
            )

    def _reuse(
        self, given: Validation, search: Search | None, chain: Chain, steps: str, is_same: bool
    ) -> list[str]:
        """The parameters that an earlier fix has added."""
        program = self._program
        model = search.model if search else given.model
        assert given.helper_call is not None
        is_ours = called(model).endswith("Pipeline") and f"*{steps}," in program.text(model)
        require(is_ours and not keyword(given.helper_call, steps), "the helper has steps already")
        raw = [name_of(one.orelse) for one in given.inside if isinstance(one, ast.IfExp)]
        require(raw or not given.is_shared, "the helper has steps already")
        if chain.resamples:
            is_able = package_of(program, model) == "imblearn"  # type: ignore[arg-type]
            require(is_able and len(raw) != 1, _TWO_PIPELINES)
        has_users = search is not None and bool(search.best_models or search.leaves)
        require(raw or is_same or not has_users, "the best model would not take the same columns")
        return [steps, *raw]
