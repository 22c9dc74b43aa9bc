"""Steps that are part of the recipe for synthetic data."""

import ast

from leaklint.domain.experiments import Fit
from leaklint.domain.rows import Path
from leaklint.domain.site import Site
from leaklint.domain.steps import Step
from leaklint.flow.guesses.functions import seems_to_simulate


def is_part_of_a_generator(step: Step, fit: Fit, made_up: set[Path]) -> bool:
    """A function draws the rows, shapes them by hand, and leaves the training to others.

    `def make_table(n): X = rng.normal(size=(n, 3)); X[:, 0] = pd.qcut(X[:, 0], 4).codes`
    """
    origin = step.rows[0].origin
    if step.learner.built or not step.calls:
        return False
    if seems_to_simulate(step.calls[-1].node) and step.calls[-1] not in fit.calls:
        return True
    if origin not in made_up or not origin.provenance:
        return False
    drawn = origin.provenance.site
    return any(
        _holds(function, step.site, drawn) and _holds(function, drawn, drawn)
        for function in ast.walk(drawn.source.tree)
        if isinstance(function, ast.FunctionDef)
        if not any(_holds(function, site, drawn) for site in (*fit.calls, fit.site))
    )


def _holds(function: ast.FunctionDef, site: Site, beside: Site) -> bool:
    is_within = function.lineno <= site.node.lineno <= (function.end_lineno or 0)
    return is_within and site.source is beside.source
