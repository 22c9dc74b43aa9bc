"""LKL103, LKL105: the steps join the model in a pipeline, which each fold fits afresh."""

import ast

from leaklint.checks.detection import Detection
from leaklint.domain.steps import Kind
from leaklint.fixes.change import Aspect, Change, Doubt, Inapplicable, require
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.spreading import PREDICTING
from leaklint.fixes.code.syntax import (
    argument,
    arguments,
    called,
    is_constant,
    is_unpacking,
    keyword,
    name_of,
    receiver,
)
from leaklint.fixes.code.table_types import type_of
from leaklint.fixes.code.variables import is_steady_throughout, value_of, variable
from leaklint.fixes.edits.layout import take_code, with_keyword
from leaklint.fixes.edits.naming import fresh_name, imported
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.folds.before_folds import Chain, RawNames, chain_behind
from leaklint.fixes.steps.folds.column_steps import ColumnSteps
from leaklint.fixes.steps.folds.searches import (
    Search,
    prefix_parameters,
    search_fitted_by,
    unprefix_best_parameters,
)
from leaklint.fixes.steps.folds.validations import Validation, given_steps, validation_of
from leaklint.fixes.steps.folds.validators import VALIDATORS, require_portable_options
from leaklint.fixes.steps.helper_calls import added_parameter, earlier_parameter
from leaklint.libraries.estimators.classes import LEARNING

# Fitted twice on the same rows, these may come out differently unless they have a seed.
_BY_CHANCE = (Kind.PROJECT, Kind.SELECT, Kind.TARGET)
_OTHER_COLUMNS = "the best model would not take the same columns"
_CERTAIN = frozenset({"PCA", "SelectKBest", "SelectPercentile"})


def into_pipeline(program: Program, detection: Detection) -> Change:
    return _into_pipeline(program, detection, None)


def with_column_steps(program: Program, detection: Detection) -> Change:
    """The folds get a copy of the frame from before its columns were overwritten."""
    return _into_pipeline(program, detection, {})


def _into_pipeline(
    program: Program, detection: Detection, column_steps: dict[ast.stmt, ColumnSteps] | None
) -> Change:
    change = Change()
    steps = learning.steps_of(program, detection, change)
    # The steps outside the folds give what they gave. Only those within them learn from less.
    within_folds, change.altered = change.altered, []
    learners = {program.statement(step.site.node) for step in steps}
    raw_names: RawNames = {}
    chains = []
    handed: dict[ast.Call, str] = {}
    predictions: list[ast.Call] = []
    for call, given in _folds(program, detection):
        search = None if given.calls else search_fitted_by(program, call)
        chain = chain_behind(
            program, change, given.features, given.labels, given.at, learners, column_steps
        )
        require(learners <= chain.statements(), "the step's result is changed before the folds")
        is_meant = any(
            link.is_fitted_elsewhere and link.fit not in learners for link in chain.links
        )
        require(
            chain.split or not is_meant,
            "another step is fitted on other rows, which may be on purpose",
        )
        for one in (search.built,) if search else given.calls:
            require_portable_options(program, one, chain.resamples)
        for link in chain.links[: not chain.columns]:
            own = (s for s in steps if program.statement(s.site.node) in (link.statement, link.fit))
            learning.require_splittable(program, next(own, steps[0]), link.data)
        is_whole = not chain.resamples
        change.is_unsafe_unless(is_whole, "a class may have fewer rows than there are folds")
        chain.pass_raw(change, raw_names)
        predicting = (one for one in given.calls if called(one) == "cross_val_predict")
        predictions += predicting if chain.resamples else ()
        if given.helper_call:
            handed[given.helper_call] = _hand_steps_to_helper(program, change, given, search, chain)
        elif search is None:
            _wrap_validated(program, change, given, chain)
        else:
            _wrap_searched(program, change, search, chain)
            _serve_later_code(program, change, search, chain, call, raw_names)
            unprefix_best_parameters(program, change, search)
        chains.append(chain)
        inputs = (link.data for link in chain.links[1:] if link.statement not in learners)
        for node in (*inputs, chain.features):
            change.altered += (one._replace(node=node, goes_on=False) for one in within_folds)
    if handed:
        require(len({chain.resamples for chain in chains}) == 1, "the helper needs two pipelines")
    for chain in sorted(chains, key=lambda one: -len(one.links)):
        chain.remove_unused(change, chains, raw_names)
        change.exclusive |= chain.statements()
    for call, steps_given in handed.items():
        change.replaced[call] = with_keyword(take_code(program, change, call), steps_given)
    # There is one prediction for each raw row now, so no resampled label may be left to meet them.
    is_paired = predictions and not all(chain.is_removed for chain in chains)
    require(
        not is_paired,
        "there would be fewer predictions than the resampled labels that later code uses",
    )
    change.alters(Aspect.LENGTH, *predictions)
    return change


def _folds(program: Program, detection: Detection) -> list[tuple[ast.Call, Validation]]:
    """Each search's `fit`, and each place that hands a model to a cross-validation."""
    found: dict[object, tuple[ast.Call, Validation]] = {}
    for fit in dict.fromkeys(fault.experiment.fit for fault in detection.faults):
        call = fit.site.node
        if not isinstance(call, ast.Call) or is_unpacking(call):
            raise Inapplicable("the folds are not made by a call of scikit-learn")
        if called(call) in VALIDATORS:
            given = validation_of(program, call, fit)
        else:
            search_fitted_by(program, call)
            tables = argument(call, 0, "X"), argument(call, 1, "y")
            given = given_steps(
                program, Validation((), call, *tables, program.statement(call)), fit
            )
        found[given.model, given.helper_call] = call, given
    return list(found.values())


def _hand_steps_to_helper(
    program: Program, change: Change, given: Validation, search: Search | None, chain: Chain
) -> str:
    """The argument for its call. `Pipeline([*steps, ("model", model)])` also works with none."""
    model = search.model if search else given.model
    helper = program.scope(model)
    assert isinstance(helper, ast.FunctionDef)
    require(not earlier_parameter(program, helper, "steps", "()"), "the helper has steps already")
    added = (code.partition("=")[0] for code in change.appended.values() if code.endswith("=()"))
    name = next(added, "") if helper in change.exclusive else ""
    name = name or added_parameter(program, change, helper, "steps", "()")
    maker = imported(program, change, f"{_package(chain)}.pipeline.Pipeline", helper)
    is_first = model not in change.replaced
    change.replaced[model] = f'{maker}([*{name}, ("model", {program.quote(model)})])'
    pairs = (f'("{word}", {code})' for word, code in chain.steps(change, given.at).items())
    if search and is_first:
        for grid in search.grids:
            prefix_parameters(program, change, grid)
        unprefix_best_parameters(program, change, search)
    if search:
        uses = [program.parents[rows] for rows in search.used_on]
        is_plain = all(called(use) in PREDICTING for use in uses)
        users = [*search.handed_on, *filter(None, map(receiver, uses))]
        is_same = is_plain and _is_repeatable(program, chain)
        require(is_same or not (users or search.best_models), _OTHER_COLUMNS)
        for node in (*search.shown_models, *search.best_models):
            change.replaced[node] = f"{program.quote(node)}[-1]"
        change.replaced |= {node: f"{program.quote(node)}.best_estimator_[-1]" for node in users}
    return f"{name}=[{', '.join(pairs)}]"


def _serve_later_code(
    program: Program, change: Change, search: Search, chain: Chain, fit: ast.Call, raw: RawNames
) -> None:
    """The search takes raw rows now. Code that has only transformed ones gets the bare model."""
    users: list[ast.expr] = [*search.best_models, *search.handed_on]
    for rows in search.used_on:
        try:
            chain.pass_raw_held_out(change, raw, rows)
        except Doubt:
            use = program.parents[rows]
            # The search's `score` is that of its `scoring`.
            is_own = called(use) == "score" and keyword(search.built, "scoring")
            if is_own or called(use) == "fit":
                raise
            users += filter(None, [receiver(use)])
    change.replaced |= {node: f"{program.quote(node)}[-1]" for node in search.shown_models}
    if not users or _is_repeatable(program, chain):
        for node in users:
            best = "" if node in search.best_models else ".best_estimator_"
            change.replaced[node] = f"{program.quote(node)}{best}[-1]"
        return
    statement, subject = program.statement(fit), name_of(receiver(fit))
    is_once = all(called(program.parents[rows]) != "fit" for rows in search.used_on)
    is_once &= all(program.scope(node) is program.scope(fit) for node in users)
    is_below = all(program.dominates(statement, program.statement(node)) for node in users)
    is_once &= not is_constant(keyword(search.built, "refit"), False)
    is_named = subject and all(isinstance(one, ast.Name) for one in arguments(fit))
    require(is_once and is_below and is_named, _OTHER_COLUMNS)
    name = fresh_name(program, change, "tuned_model")
    clone = imported(program, change, "sklearn.base.clone", statement)
    given = ", ".join(map(program.text, (*fit.args, *fit.keywords)))  # type: ignore[arg-type]
    change.insert_after(statement, f"{name} = {clone}({subject}.best_estimator_[-1]).fit({given})")
    change.replaced |= dict.fromkeys(users, name)
    chain.is_needed = True


def _is_repeatable(program: Program, chain: Chain) -> bool:
    """Whether the best pipeline's own steps give the same table as those outside it."""
    for link in chain.links:
        built = value_of(program, link.subject)
        names = set(map(called, ast.walk(built)))
        is_random = any(LEARNING.get(name) in _BY_CHANCE for name in names - _CERTAIN)
        if link.is_fitted_elsewhere or (is_random and "random_state" not in program.text(built)):
            return False
    # A model that was fitted on a frame knows the names of its columns.
    is_transformed = any(not link.labels for link in chain.links)
    is_framed = is_transformed and type_of(program, chain.features) == "frame"
    return not chain.columns and not is_framed


def _package(chain: Chain) -> str:
    return "imblearn" if chain.resamples else "sklearn"


def _wrap_validated(program: Program, change: Change, given: Validation, chain: Chain) -> None:
    model, user = given.model, program.statement(given.model)
    if program.scope(user) is not program.scope(given.at):  # the helper reads globals
        names = {one for link in chain.links for one in program.ids_in(link.subject)}
        names |= {one for link in chain.links[:1] for one in program.ids_in(link.data)}
        is_same = all(variable(program, n, user) is variable(program, n, given.at) for n in names)
        calls = program.calls_by_name[getattr(program.scope(user), "name", "")]
        last = [*program.enclosing(program.statement(calls[-1]))][-1]
        is_same &= is_steady_throughout(program, names, given.at, last)
        require(is_same and not chain.resamples, "the steps change between the helper's calls")
        chain.is_needed = True
    maker = imported(program, change, f"{_package(chain)}.pipeline.make_pipeline", user)
    parts = [*chain.steps(change, user).values(), program.quote(model)]
    change.replaced[model] = f"{maker}({', '.join(parts)})"


def _wrap_searched(program: Program, change: Change, search: Search, chain: Chain) -> None:
    user = program.statement(search.model)
    chain.require_built_before(user)
    maker = imported(program, change, f"{_package(chain)}.pipeline.Pipeline", user)
    mark = "'" if "'" in program.text(search.grids[0]) else '"'
    pairs = [*chain.steps(change, user).items(), ("model", program.quote(search.model))]
    parts = ", ".join(f"({mark}{name}{mark}, {subject})" for name, subject in pairs)
    change.replaced[search.model] = f"{maker}([{parts}])"
    for grid in search.grids:
        prefix_parameters(program, change, grid)
