"""LKL103, LKL105: the steps join the model in a pipeline, which each fold fits afresh."""

import ast
import re

from leaklint.checks.detection import Detection
from leaklint.fixes.change import Aspect, Change, Inapplicable, applies_if, require
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import argument, called, is_unpacking, name_of, start
from leaklint.fixes.code.variables import is_steady_throughout, variable
from leaklint.fixes.edits.layout import take_code
from leaklint.fixes.edits.naming import imported
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.folds.before_folds import Chain, RawNames
from leaklint.fixes.steps.folds.first_stage import FirstStage
from leaklint.fixes.steps.folds.fold_loops import NO_FOLDS, FoldLoop, loop_behind, loops_behind
from leaklint.fixes.steps.folds.helper_steps import HelperSteps
from leaklint.fixes.steps.folds.loop_refit import chain_of_loop, refit_in_each_turn
from leaklint.fixes.steps.folds.parameter_names import prefix_parameter, prefix_parameters
from leaklint.fixes.steps.folds.search_results import NeedsBothTables, SearchResults
from leaklint.fixes.steps.folds.searches import Search, is_search, search_fitted_by
from leaklint.fixes.steps.folds.tracing import chain_behind
from leaklint.fixes.steps.folds.validations import Validation, given_steps, uses_of, validation_of
from leaklint.fixes.steps.folds.validators import VALIDATORS, require_portable_options
from leaklint.fixes.steps.folds.within_folds import (
    is_repeatable,
    prepare_for_folds,
    require_fit_to_leave,
)


def into_pipeline(program: Program, detection: Detection, by_column: bool = False) -> Change:
    try:
        return _into_pipeline(program, detection, by_column, with_both=False)
    except NeedsBothTables:
        return _into_pipeline(program, detection, by_column, with_both=True)


def with_column_steps(program: Program, detection: Detection) -> Change:
    """The folds get the columns as they were before they were overwritten."""
    return into_pipeline(program, detection, by_column=True)


def _into_pipeline(
    program: Program, detection: Detection, by_column: bool, with_both: bool
) -> Change:
    change = Change()
    learners = {program.statement(s.site.node) for s in learning.distinct_steps(program, detection)}
    validations, loops = _folds(program, detection)
    columns = FirstStage(program, change, bool(loops))
    helpers = HelperSteps(program, change, with_both)
    raw_names: RawNames = {}
    chains = []
    predictions: list[ast.Call] = []
    for call, given in validations:
        tables = given.features, given.labels
        chain = chain_behind(program, change, tables, given.at, learners, by_column)
        prepare_for_folds(program, change, detection, chain)
        chain.columns = columns.write(chain) if by_column else None
        search = None if given.calls else search_fitted_by(program, call)
        for one in (search.built,) if search else given.calls:
            require_portable_options(program, one, chain.resamples)
        predicting = (one for one in given.calls if called(one) == "cross_val_predict")
        predictions += predicting if chain.resamples else ()
        if search:
            require_fit_to_leave(program, change, search, chain)
        if given.helper_call:
            helpers.hand_over(given, search, chain, raw_names)
        else:
            chain.pass_raw(change, raw_names)
            _wrap(program, change, given, search, chain)
            if search:
                is_same = is_repeatable(program, chain)
                results = SearchResults(program, change, search, is_same, has_both=True)
                results.serve(chain if program.statement(call) is given.at else None, raw_names)
                chain.is_needed |= results.refits
        chains.append(chain)
    for loop in loops:
        chain = chain_of_loop(program, change, loop, learners, by_column)
        prepare_for_folds(program, change, detection, chain)
        chain.columns = columns.write(chain) if by_column else None
        refit_in_each_turn(program, change, detection, loop, chain, raw_names)
        chains.append(chain)
    for chain in sorted(chains, key=lambda one: -len(one.links)):
        chain.remove_unused(change, chains, raw_names)
        change.exclusive |= chain.statements()
    helpers.finish()
    # There is one prediction for each raw row now, so no resampled label may be left to meet them.
    is_paired = predictions and not all(chain.is_removed for chain in chains)
    require(
        not is_paired,
        "there would be fewer predictions than the resampled labels that later code uses",
    )
    change.alters(Aspect.LENGTH, *predictions)
    return change


def _folds(
    program: Program, detection: Detection
) -> tuple[list[tuple[ast.Call, Validation]], list[FoldLoop]]:
    """Each search's `fit` and each place that hands a model to the folds, and each loop."""
    has_loops = False
    found: dict[object, tuple[ast.Call, Validation]] = {}
    for fit in dict.fromkeys(fault.experiment.fit for fault in detection.faults):
        call = fit.site.node
        if called(call) not in VALIDATORS and not is_search(program, call):
            applies_if(has_loops := loop_behind(program, fit) is not None, NO_FOLDS)
            continue
        if not isinstance(call, ast.Call) or is_unpacking(call):
            raise Inapplicable("the folds are not made by a call of scikit-learn")
        if called(call) in VALIDATORS:
            given = validation_of(program, call, fit)
        else:
            tables = argument(call, 0, "X"), argument(call, 1, "y")
            given = given_steps(
                program, Validation((), call, *tables, program.statement(call)), fit
            )
        found[given.model, given.helper_call] = call, given
    # A search edits the uses of its results, which later folds then take along into their model.
    in_order = sorted(found.values(), key=lambda one: (bool(one[1].calls), start(one[0])))
    return in_order, loops_behind(program, detection) if has_loops else []


def _wrap(
    program: Program, change: Change, given: Validation, search: Search | None, chain: Chain
) -> None:
    model = search.model if search else given.model
    user = program.statement(model)
    if (helper := program.scope(user)) is not program.scope(given.at):  # it reads globals
        names = {one for link in chain.links for one in program.ids_in(link.subject)}
        names |= {one for link in chain.links[:1] for one in program.ids_in(link.data)}
        names |= {part.frame.id for part in chain.parts}
        is_same = all(variable(program, n, user) is variable(program, n, given.at) for n in names)
        is_same &= is_steady_throughout(program, names, *uses_of(program, helper))
        labels = name_of(chain.labels)
        is_same &= not chain.resamples or (
            variable(program, labels, user) is variable(program, labels, given.at)
            and is_steady_throughout(program, chain.label_names(), *uses_of(program, helper))
        )
        require(is_same, "the steps change between the helper's calls")
        chain.is_needed = True
    elif search:
        chain.require_built_before(user)
        is_layered = chain.columns and re.match(r"Pipeline\(\[\(.columns.,", program.text(model))
        require(not is_layered, "the search has steps for its columns already")
    package = "imblearn" if chain.resamples else "sklearn"
    steps = {**chain.steps(change, user), "model": take_code(program, change, model)}
    curves = [one for one in given.calls if called(one) == "validation_curve"]
    if not (search or curves):
        maker = imported(program, change, f"{package}.pipeline.make_pipeline", user)
        change.replaced[model] = f"{maker}({', '.join(steps.values())})"
        return
    maker = imported(program, change, f"{package}.pipeline.Pipeline", user)
    mark = "'" if "'" in program.text(search.grids[0] if search else curves[0]) else '"'
    pairs = ", ".join(f"({mark}{name}{mark}, {code})" for name, code in steps.items())
    change.replaced[model] = f"{maker}([{pairs}])"
    for grid in search.grids if search else ():
        prefix_parameters(program, change, grid)
    for curve in curves:
        prefix_parameter(program, change, curve)
