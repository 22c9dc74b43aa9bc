"""What follows when the steps of a chain learn from a fold's rows, and not from all."""

import ast

from leaklint.checks.detection import Detection
from leaklint.domain.steps import Kind, Step
from leaklint.fixes.change import Change, require
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import called, start
from leaklint.fixes.code.table_types import type_of
from leaklint.fixes.code.variables import value_of
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.fewer_rows import prepare_for_fewer_rows
from leaklint.fixes.steps.folds.before_folds import Chain
from leaklint.fixes.steps.folds.parameter_names import DEPENDS
from leaklint.fixes.steps.folds.pipeline_members import class_of
from leaklint.fixes.steps.folds.searches import Search, may_refit_unseen
from leaklint.libraries.estimators.classes import LEARNING

# Fitted twice on the same rows, these may come out differently unless they have a seed.
_BY_CHANCE = (Kind.PROJECT, Kind.SELECT, Kind.TARGET)
_CERTAIN = frozenset({"PCA", "SelectKBest", "SelectPercentile"})


def prepare_for_folds(program: Program, change: Change, detection: Detection, chain: Chain) -> None:
    """Every step of the chain joins the folds, whether or not the finding is about it."""
    found = {program.statement(s.site.node) for s in learning.distinct_steps(program, detection)}
    is_meant = any(link.is_fitted_elsewhere and link.fit not in found for link in chain.links)
    require(
        chain.picks or not is_meant, "another step is fitted on other rows, which may be on purpose"
    )
    change.is_unsafe_unless(not chain.resamples, "a class may have fewer rows than there are folds")
    earlier = change.altered
    _require_nothing_built_on(program, detection, chain)
    by_column = frozenset(chain.first_stage())
    stages = [by_column] if by_column else []
    stages += (frozenset(link.statements) for link in chain.links)
    for at, statements in enumerate(stages):
        steps, change.altered = _steps_in(program, detection, statements), []
        for step in steps:
            prepare_for_fewer_rows(program, change, step)
            if not (at or by_column):
                learning.require_splittable(program, step, chain.links[0].data)
        # The steps outside the folds give what they gave. Only those within them learn from less.
        later = chain.links[len(chain.links) - len(stages) + at + 1 :]
        for node in (*(link.data for link in later), chain.features):
            earlier += (one._replace(node=node, goes_on=False) for one in change.altered)
    change.altered = earlier


def _require_nothing_built_on(program: Program, detection: Detection, chain: Chain) -> None:
    """`df["ratio"] = df["age"] / df["size"]` keeps what the step has put into `age`."""
    for fault in detection.faults if chain.trail and not chain.dummies else ():
        learner = program.statement(fault.step.site.node)
        own = [found.columns for found in chain.trail if learner in found.write.learners]
        mixed = {name for found in chain.trail for name in found.columns or ()}
        for name, column in fault.experiment.fit.features.columns.items():
            if own and all(own) and isinstance(name, str) and column.steps & fault.step.bit:
                require(name in mixed, f"`{name}` is built on the step's result")


def _steps_in(
    program: Program, detection: Detection, statements: frozenset[ast.stmt]
) -> list[Step]:
    records = dict.fromkeys(fault.record for fault in detection.faults)
    calls = sorted((call for one in statements for call in program.calls_in(one)), key=start)
    steps = (s for call in calls for one in records for s in learning.steps_at(program, one, call))
    return list({(step.kind, step.learner): step for step in steps}.values())


def kinds_in(program: Program, detection: Detection, chain: Chain) -> set[Kind]:
    """A statistic counts as the estimator that stands in for it."""
    writes = [found.write for found in chain.trail]
    links = [*chain.links, *(link for part in chain.parts for link in part.links)]
    makers = [link.stand_in or class_of(program, link.subject) for link in links]
    makers += (write.maker(program) for write in writes)
    names = (maker.partition("(")[0].rpartition(".")[2] for maker in makers)
    own = frozenset(one for link in links if not link.stand_in for one in link.statements)
    kinds = {step.kind for step in _steps_in(program, detection, own)}
    return kinds | {LEARNING[name] for name in names if name in LEARNING}


def is_repeatable(program: Program, chain: Chain) -> bool:
    """Whether the best pipeline's own steps give the same table as those outside it."""
    for link in chain.links:
        built = value_of(program, link.subject)
        parts = (value_of(program, name) for name in program.names_in(built))
        names = {called(one) for part in (built, *parts) for one in ast.walk(part)}
        is_random = any(LEARNING.get(name) in _BY_CHANCE for name in names - _CERTAIN)
        if link.is_fitted_elsewhere or (is_random and "random_state" not in program.text(built)):
            return False
    # A model that was fitted on a frame knows the names of its columns.
    is_transformed = any(not link.labels for link in chain.links)
    is_framed = is_transformed and type_of(program, chain.features) == "frame"
    return not (chain.columns or chain.picks or is_framed)


def require_fit_to_leave(program: Program, change: Change, search: Search, chain: Chain) -> None:
    """A search that leaves takes the steps along: into a file, or into another `fit`."""
    has_layout = chain.columns is not None and bool(chain.columns.layout)
    require(not (search.leaves and has_layout), "a pipeline with a lambda cannot be saved")
    require(not (search.stored and chain.parts), DEPENDS)
    for link in chain.links if search.leaves else ():
        has_lambda = link.is_densified or "lambda" in program.text(value_of(program, link.subject))
        require(not has_lambda, "a pipeline with a lambda cannot be saved")
        kind = LEARNING.get(class_of(program, link.subject))
        is_harmless_twice = link.stand_in or link.labels or kind in (Kind.SCALE, Kind.IMPUTE)
        require(is_harmless_twice or not search.stored, DEPENDS)
    require(not (search.stored and chain.columns and (chain.links or chain.origin[2])), DEPENDS)
    is_refitted = search.stored and (chain.resamples or may_refit_unseen(program))
    change.is_unsafe_unless(not is_refitted, "the search is stored, and may be fitted again")
