"""Whether a function that is out of sight scores predictions, going by its name."""

from leaklint.domain.experiments import Proof
from leaklint.flow.guesses.names import words_of

_LOSSES = frozenset({"loss", "criterion", "entropy", "crossentropy"})
_METRICS = frozenset(
    """accuracy acc auc score scores metric metrics evaluate mse rmse rmsle mae mape smape r2 f1
    precision recall error gini""".split()  # noqa: SIM905
)


def proof_by_name(qualified: str) -> Proof:
    name = qualified.rpartition(".")[2]
    words = {name.lower(), *words_of(name)}
    if words & _LOSSES:
        return Proof.MONITOR
    return Proof.METRIC if words & _METRICS else Proof.UNSEEN
