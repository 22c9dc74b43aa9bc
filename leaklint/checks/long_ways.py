"""How much proof work by hand needs, when it lies in another module than the one that is run.

A fitted scaler says what it is for. A `mean` inside a library may serve anything, and each
reshaping on the way to the model may have left it behind.
"""

from leaklint.domain.basis import FAR_AWAY
from leaklint.domain.experiments import Experiment
from leaklint.domain.ledger import Ledger
from leaklint.domain.site import Site
from leaklint.domain.steps import Kind, Step, Trait

_PLAIN_NUMBERS = frozenset({Kind.STATISTIC, Kind.SCALE, Kind.BOUNDS})


def lacks_proof(step: Step, experiment: Experiment, ledger: Ledger) -> bool:
    """Far down, one doubt is too many. For a plain number in any other module, two are.

    A fitted transformer is given up only far down, and with every doubt.
    """
    if step.learner.built:
        return _depth_abroad(step.calls, step.site) >= FAR_AWAY and experiment.doubts == 3
    is_plain = step.kind in _PLAIN_NUMBERS and step.group_keys is None
    if is_plain and _depth_abroad(step.calls, step.site) and experiment.doubts > 1:
        if not _is_a_scaling(step, ledger.steps_in(experiment.used.steps)):
            return True
    return is_lost_on_the_way(step.calls, step.site, experiment)


def _is_a_scaling(step: Step, others: list[Step]) -> bool:
    """`(X - X.mean()) / X.std()` is plain to see, wherever it stands."""
    partners = (other for other in (step, *others) if other.applied is step.applied)
    return any(Trait.DIVIDES in partner.traits for partner in partners)


def is_lost_on_the_way(calls: tuple[Site, ...], site: Site, experiment: Experiment) -> bool:
    return _depth_abroad(calls, site) >= FAR_AWAY and experiment.doubts > 0


def _depth_abroad(calls: tuple[Site, ...], site: Site) -> int:
    return sum(other.source is not calls[0].source for other in (*calls, site)) if calls else 0
