"""LKL103, LKL105: the steps join the model in a pipeline, which each fold fits afresh."""

import ast

from leaklint.checks.detection import Detection
from leaklint.fixes.change import Change, Doubt, require
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import argument, called, is_unpacking, keyword
from leaklint.fixes.edits.naming import imported
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.before_folds import Chain, chain_behind
from leaklint.fixes.steps.searches import Search, prefix_parameters, search_fitted_by

_VALIDATORS = frozenset(
    {"cross_val_score", "cross_val_predict", "cross_validate", "learning_curve"}
)
_FOR_THE_BARE_MODEL = ("fit_params", "params", "return_estimator")


def into_pipeline(program: Program, detection: Detection) -> Change:
    change = Change()
    steps = learning.steps_of(program, detection, change)
    learners = {program.statement(step.site.node) for step in steps}
    raw_names: dict[tuple[ast.stmt, str], str] = {}
    chains = []
    sites = dict.fromkeys(fault.experiment.fit.site.node for fault in detection.faults)
    for call in sites:
        if not isinstance(call, ast.Call) or is_unpacking(call):
            raise Doubt("the folds are not made by a library call")
        is_search = called(call) not in _VALIDATORS
        search = search_fitted_by(program, call) if is_search else None
        first = 0 if is_search else 1
        chain = chain_behind(program, argument(call, first, "X"), argument(call, first + 1, "y"))
        require(learners <= chain.statements(), "the step's result is changed before the folds")
        chain.pass_raw(change, raw_names)
        if search is None:
            _wrap_validated(program, change, call, chain)
        else:
            _wrap_searched(program, change, search, chain)
            for rows in search.used_on:
                chain.pass_raw_held_out(change, raw_names, rows)
        chains.append(chain)
    chains[0].remove_unused(change, chains, raw_names)
    return change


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
        prefix_parameters(program, change, grid, "model__")
