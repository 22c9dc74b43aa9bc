"""Naming things as the user does."""

from __future__ import annotations

import ast

from leaklint.checks.detection import Label
from leaklint.domain.experiments import Experiment, Fit
from leaklint.domain.rows import Cut, Rows
from leaklint.domain.site import Site
from leaklint.domain.steps import Step, Trait
from leaklint.flow.guesses.spellings import is_called_held_out

LONGEST_QUOTE = 40


def quoted(site: Site, node: ast.expr | None) -> str | None:
    """The user's own spelling, where it is short."""
    if node is None:
        return None
    span = site.source.span(node)
    if span.line != span.end_line or not 0 < span.end_column - span.column <= LONGEST_QUOTE:
        return None
    return f"`{site.source.line_text(span.cell, span.line)[span.column - 1 : span.end_column - 1]}`"


def step_name(step: Step, *, by_class: bool = False) -> str:
    """`by_class` tells the parts of one pipeline apart."""
    subject = step.learner.subject
    if subject is not None and not isinstance(subject, ast.Call) and not by_class:
        return quoted(step.site, subject) or f"`{step.learner.name}`"
    if step.learner.built is not None:
        return f"`{step.learner.name}`"
    maker = "quantile" if Trait.QUARTILE in step.traits else step.learner.name
    return f"the per-group `{maker}`" if step.group_keys is not None else f"this `{maker}`"


def step_data(step: Step) -> str:
    data = step.learner.data if step.group_keys is None else None
    return quoted(step.site, data) or rows_name(step.rows) or "the table"


def rows_name(rows: Rows) -> str | None:
    for path in rows[:1]:
        name = path.name or path.visible.name
        if name.isidentifier():
            return f"`{name}`"
    return None


def training_name(fit: Fit) -> str:
    return rows_name(fit.features.rows) or "the training rows"


def held_out_name(experiment: Experiment) -> str:
    return rows_name(experiment.used.rows) or "the held-out rows"


def is_called_test(experiment: Experiment) -> bool:
    """Whether the user's name for the used table says that it is held out."""
    return is_called_held_out(quoted(experiment.site, experiment.data) or "")


def model_name(fit: Fit) -> str:
    is_named = isinstance(fit.subject, ast.Name | ast.Attribute)
    return (quoted(fit.site, fit.subject) if is_named else None) or "the model"


def story(experiment: Experiment, cut: Cut | None) -> list[Label]:
    """Where the rows were split, and where they were scored."""
    labels = []
    if cut is not None:
        message = "cross-validated here" if cut.is_folds else "split here"
        labels.append(Label(cut.site_of(experiment.used.rows), message))
    if experiment.scored is not None:
        labels.append(Label(experiment.scored, "scored here"))
    elif not experiment.implied:
        labels.append(Label(experiment.site, "predicted here"))
    return labels
