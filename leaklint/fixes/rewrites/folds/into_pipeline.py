"""LKL103, LKL105: the steps join the model in a pipeline, which each fold fits afresh."""

import ast

from leaklint.checks.detection import Detection
from leaklint.domain.steps import Kind
from leaklint.fixes.change import Aspect, Change, Inapplicable, require
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import argument, called, is_unpacking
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
from leaklint.fixes.steps.folds.validators import VALIDATORS, model_of, require_portable_options
from leaklint.libraries.estimators.classes import LEARNING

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
        is_search = called(call) not in VALIDATORS
        search = search_fitted_by(program, call) if is_search else None
        first = 0 if is_search else 1
        chain = chain_behind(
            program, change, argument(call, first, "X"), argument(call, first + 1, "y")
        )
        require(learners <= chain.statements(), "the step's result is changed before the folds")
        is_meant = any(
            link.is_fitted_elsewhere and link.fit not in learners for link in chain.links
        )
        require(not is_meant, "another step is fitted on other rows, which may be on purpose")
        require_portable_options(program, search.built if search else call, chain.resamples)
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
    model, user = model_of(call), program.statement(call)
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
