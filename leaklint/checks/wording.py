"""Naming things as the user does."""

from __future__ import annotations

import ast

from leaklint.checks.detection import Label
from leaklint.checks.variables import variable_for, variable_holding
from leaklint.domain.bindings import Standpoint
from leaklint.domain.experiments import Experiment, Fit, Proof
from leaklint.domain.overlap import dividing_cut
from leaklint.domain.rows import Cut, Rows
from leaklint.domain.site import Site
from leaklint.domain.steps import Step
from leaklint.flow.guesses.spellings import is_called_held_out

LONGEST_QUOTE = 40
HELD_OUT = "the held-out rows"
UNNAMED = "a table"
_APPLYING = ("apply", "map", "applymap", "transform", "pipe", "agg")


def quoted(site: Site, node: ast.expr | None) -> str | None:
    """The user's own spelling, where it is short."""
    if node is None or isinstance(node, ast.Starred):
        return None
    span = site.source.span(node)
    if span.line != span.end_line or not 0 < span.end_column - span.column <= LONGEST_QUOTE:
        return None
    return f"`{site.source.line_text(span.cell, span.line)[span.column - 1 : span.end_column - 1]}`"


def standpoint_of(step: Step) -> Standpoint:
    return Standpoint(step.site, step.calls, step.bit.bit_length() - 1)


def step_name(step: Step, *, by_class: bool = False) -> str:
    """`by_class` tells the parts of one pipeline apart, and names no variable."""
    subject = step.learner.subject
    if subject is not None and not by_class and _is_the_learner(subject, step):
        return quoted(step.site, subject) or f"`{step.learner.name}`"
    if step.learner.built is not None:
        return f"`{step.learner.name}`"
    maker = _maker(step)
    if step.group_keys is not None:
        return f"the per-group {maker}"
    return f"the {maker}" if by_class else f"this {maker}"


def _is_the_learner(subject: ast.expr, step: Step) -> bool:
    """Not the table in `table.apply(encoder.fit_transform)`."""
    method = getattr(step.site.node, "func", None)
    is_applied = isinstance(method, ast.Attribute) and method.attr in _APPLYING
    return not isinstance(subject, ast.Call) and not is_applied


def _maker(step: Step) -> str:
    """Code is quoted only as the user wrote it: `eigh`, though it is treated as an `svd`."""
    name, node = step.learner.name, step.site.node
    if name.rpartition(".")[2] in ast.unparse(node):
        return f"`{name}`"
    callee = getattr(node, "func", None)
    called = getattr(callee, "attr", None) or getattr(callee, "id", None)
    if called and step.group_keys is None:
        return f"`{called}`"
    return f"`{name}`" if "_" in name else name


def step_data(step: Step, at: Standpoint) -> str:
    is_spelled = step.group_keys is None and at.site == step.site
    data, method = step.learner.data, getattr(step.site.node, "func", None)
    if isinstance(method, ast.Attribute) and method.attr in _APPLYING:
        # The argument of `table.apply(np.mean)` is no table.
        data = method.value
    spelled = quoted(step.site, data) if is_spelled else None
    return spelled or _code(variable_holding(step.rows, at)) or UNNAMED


def _code(name: str | None) -> str | None:
    return f"`{name}`" if name else None


def side_names(experiment: Experiment, at: Standpoint) -> tuple[str, str]:
    """The training rows and the held-out rows."""
    trained, used = experiment.fit.features.rows, experiment.used.rows
    training, held_out = variable_for(trained, used, at), variable_for(used, trained, at)
    if training == held_out:
        training = held_out = None
    return _code(training) or "the training rows", _code(held_out) or HELD_OUT


def present_name(experiment: Experiment, at: Standpoint) -> str | None:
    """Of the held-out rows, if a variable holds them as the run comes by."""
    trained, used = experiment.fit.features.rows, experiment.used.rows
    return _code(variable_for(used, trained, at, is_present=True))


def training_name(fit: Fit) -> str:
    at = Standpoint(fit.site, fit.calls)
    return _code(variable_holding(fit.features.rows, at)) or "the training rows"


def held_out_name(experiment: Experiment, at: Standpoint | None = None) -> str:
    return side_names(experiment, at or Standpoint(experiment.site, experiment.calls))[1]


def is_called_test(experiment: Experiment) -> bool:
    """Whether the user's name for the used table says that it is held out."""
    return is_called_held_out(quoted(experiment.site, experiment.data) or "")


def model_name(fit: Fit) -> str:
    is_named = isinstance(fit.subject, ast.Name | ast.Attribute)
    return (quoted(fit.site, fit.subject) if is_named else None) or "the model"


def story(experiment: Experiment, cut: Cut | None) -> list[Label]:
    """Where the rows were split, and where they were scored."""
    labels = [_split_label(experiment, cut)] if cut is not None else []
    if experiment.scored is not None and experiment.proof is not Proof.UNSEEN:
        is_in_fit = experiment.scored == experiment.fit.site and experiment.proof is Proof.MONITOR
        labels.append(Label(experiment.scored, "validated here" if is_in_fit else "scored here"))
    elif not experiment.implied:
        labels.append(Label(experiment.site, "predicted here"))
    return labels


def _splitter_between(trained: Rows, used: Rows) -> Cut | None:
    """Classes that were parted and stacked again before the split are no split themselves."""
    theirs = dict(trained[0].sides) if trained else {}
    for cut, side in used[0].sides if used else ():
        if (cut.by_chance or cut.whole) and theirs.get(cut, side) != side:
            return cut
    return None


def _split_label(experiment: Experiment, cut: Cut) -> Label:
    trained, used = experiment.fit.features.rows, experiment.used.rows
    # The first cut of the held-out rows alone may be a mere filter.
    cut = _splitter_between(trained, used) or dividing_cut(trained, used) or cut
    if cut.is_folds:
        return Label(cut.site_of(used), "cross-validated here")
    has_two_sides = cut.by_chance or cut.whole or any(c is cut for p in trained for c, _ in p.sides)
    return Label(cut.site_of(used), "split here" if has_two_sides else "held-out rows picked here")
