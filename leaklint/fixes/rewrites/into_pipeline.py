"""LKL103, LKL105: the steps join the model in a pipeline, which each fold fits afresh."""

import ast

from leaklint.checks.detection import Detection
from leaklint.domain.steps import Kind
from leaklint.fixes.change import Aspect, Change, Doubt, Inapplicable, require
from leaklint.fixes.code.columns import loop_over
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import argument, called, is_unpacking, keyword
from leaklint.fixes.code.variables import value_of
from leaklint.fixes.edits.naming import imported
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.folds.before_folds import Chain, RawNames, chain_behind
from leaklint.fixes.steps.folds.searches import (
    Search,
    prefix_parameters,
    search_fitted_by,
    unprefix_best_parameters,
)
from leaklint.libraries.estimators.classes import LEARNING

_VALIDATORS = frozenset(
    {"cross_val_score", "cross_val_predict", "cross_validate", "learning_curve"}
)
_FOR_THE_BARE_MODEL = ("fit_params", "params", "return_estimator")
_MAKING_SCORERS = frozenset({"make_scorer", "get_scorer"})
# Fitted twice on the same rows, these may come out differently unless they have a seed.
_BY_CHANCE = (Kind.PROJECT, Kind.SELECT, Kind.TARGET)
_CERTAIN = frozenset({"PCA", "SelectKBest", "SelectPercentile"})


def into_pipeline(program: Program, detection: Detection) -> Change:
    change = Change()
    steps = learning.steps_of(program, detection, change)
    learners = {program.statement(step.site.node) for step in steps}
    raw_names: RawNames = {}
    chains = []
    predictions = []
    sites = dict.fromkeys(fault.experiment.fit.site.node for fault in detection.faults)
    for call in sites:
        if not isinstance(call, ast.Call) or is_unpacking(call):
            raise Inapplicable("the folds are not made by a call of scikit-learn")
        is_search = called(call) not in _VALIDATORS
        search = search_fitted_by(program, call) if is_search else None
        first = 0 if is_search else 1
        chain = chain_behind(program, argument(call, first, "X"), argument(call, first + 1, "y"))
        require(learners <= chain.statements(), "the step's result is changed before the folds")
        is_meant = any(
            link.is_fitted_elsewhere and link.fit not in learners for link in chain.links
        )
        require(not is_meant, "another step is fitted on other rows, which may be on purpose")
        _require_portable_options(program, search.built if search else call, chain)
        first_steps = (
            s
            for s in steps
            if program.statement(s.site.node) in (chain.links[0].statement, chain.links[0].fit)
        )
        learning.require_splittable(program, next(first_steps, steps[0]), chain.links[0].data)
        chain.pass_raw(change, raw_names)
        if search is None:
            _wrap_validated(program, change, call, chain)
            predictions += [call] * (chain.resamples and called(call) == "cross_val_predict")
        else:
            _wrap_searched(program, change, search, chain)
            for rows in search.used_on:
                chain.pass_raw_held_out(change, raw_names, rows)
            _keep_best_model_bare(program, change, search, chain)
            unprefix_best_parameters(program, change, search)
        chains.append(chain)
    for chain in sorted(chains, key=lambda one: -len(one.links)):
        chain.remove_unused(change, chains, raw_names)
        change.exclusive |= chain.statements()
    # There is one prediction for each raw row now, so no resampled label may be left to meet them.
    is_paired = predictions and not all(chain.is_removed for chain in chains)
    require(
        not is_paired,
        "there would be fewer predictions than the resampled labels that later code uses",
    )
    change.alters(Aspect.LENGTH, *predictions)
    return change


def _require_portable_options(program: Program, call: ast.Call, chain: Chain) -> None:
    """The folds and the scorer must suit the raw rows and a pipeline."""
    require(len(call.args) <= 3, "the arguments of the folds are not named")
    for name in ("scoring", "refit"):
        require(
            _is_plain_scorer(program, keyword(call, name)), "the scorer may read the bare model"
        )
    if chain.resamples:
        folds = keyword(call, "cv")
        folds = folds and value_of(program, folds)
        is_free = (
            folds is None
            or isinstance(folds, ast.Constant)
            or called(folds).endswith(("Fold", "ShuffleSplit", "Out"))
        )
        is_free &= not keyword(call, "groups") and not keyword(call, "train_sizes")
        require(is_free, "the folds are made for the resampled rows")


def _is_plain_scorer(program: Program, node: ast.expr | None) -> bool:
    """One that only asks the model to predict."""
    match value := node and value_of(program, node):
        case ast.List(elts=parts) | ast.Tuple(elts=parts) | ast.Dict(values=parts):
            return all(_is_plain_scorer(program, part) for part in parts)
        case ast.Name() if loop := loop_over(program, value):
            return _is_plain_scorer(program, loop.iter)
    return (
        value is None
        or isinstance(value, ast.Constant | ast.JoinedStr)
        or called(value) in _MAKING_SCORERS
    )


def _keep_best_model_bare(program: Program, change: Change, search: Search, chain: Chain) -> None:
    """The pipeline's last step takes the same transformed rows as the best model did."""
    for node in search.best_models:
        change.replaced[node] = f"{program.quote(node)}[-1]"
    for link in chain.links if search.best_models else ():
        built = value_of(program, link.subject)
        is_random = LEARNING.get(called(built)) in _BY_CHANCE and called(built) not in _CERTAIN
        is_same = not is_random or "random_state" in program.text(built)
        require(is_same, "the best model's own step might differ from the one outside")


def _package(chain: Chain) -> str:
    return "imblearn" if chain.resamples else "sklearn"


def _wrap_validated(program: Program, change: Change, call: ast.Call, chain: Chain) -> None:
    model = argument(call, 0, "estimator")
    if model is None or any(keyword(call, name) for name in _FOR_THE_BARE_MODEL):
        raise Doubt("an argument is meant for the bare model")
    user = program.statement(call)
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
