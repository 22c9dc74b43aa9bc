"""Held-out rows that are changed by hand, to see what the model makes of them."""

from leaklint.domain.experiments import Experiment
from leaklint.domain.overlap import overlap
from leaklint.domain.steps import Kind, Step


def is_a_what_if(step: Step, experiment: Experiment, held_out: list[Experiment]) -> bool:
    """The model was scored on these rows as they are, and then they were changed by hand.

    `X_test["age"] = X_test["age"].mean()` shows how much the model needs that column.
    """
    if step.learner.built or experiment.implied:
        return False
    return any(
        other.fit is experiment.fit
        and other.scored
        and not other.used.steps & ~experiment.used.steps
        and not other.used.steps & step.bit
        and overlap(other.used.rows, experiment.used.rows)
        for other in held_out
    )


def is_a_trial(step: Step, experiment: Experiment, trained_by: list[Step]) -> bool:
    """Rows are changed by hand in a way that training has no like of, and nothing scores them.

    `for age in X_test.age.quantile([0.1, 0.9]): model.predict(X_test.assign(age=age))`
    """
    if step.learner.built or experiment.scored or step.kind is not Kind.STATISTIC:
        return False
    return all(other.kind is not step.kind for other in trained_by)
