"""Functions that learn nothing but carry values about: copies, counters, callbacks, metrics."""

from __future__ import annotations

import copy

from leaklint.domain.experiments import Proof
from leaklint.domain.marks import MarkKind
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Table, statistic
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek, steps_in
from leaklint.flow.data.scoring import experiments_behind, mark_chosen, mark_scored
from leaklint.flow.machine import Machine
from leaklint.flow.python.containers import update_mapping
from leaklint.flow.python.iteration import Zipped, symbolic_pass
from leaklint.flow.values import External, Function, Instance, Mapping, Partial, Seq, Unknown
from leaklint.libraries.estimators.composites import Composite
from leaklint.libraries.estimators.transformers import Estimator
from leaklint.libraries.handlers import FunctionHandler, named
from leaklint.libraries.tables.applying import is_callable
from leaklint.libraries.tables.datasets import Dataset
from leaklint.libraries.tables.methods import METHODS


def _copy(call: Call) -> Value:
    return _copied(call.arg(0), 0)


def _copied(value: Value, depth: int) -> Value:
    if isinstance(value, Table):
        return value.copy()
    if isinstance(value, Seq) and depth < 3:
        return Seq([_copied(item, depth + 1) for item in value.items], value.exact, value.is_tuple)
    if isinstance(value, Composite) and depth < 3:
        twin = copy.copy(value)
        twin.parts = [(name, _copied(part, depth + 1)) for name, part in value.parts]
        return twin
    if isinstance(value, Instance):
        value.catch_up()
        instance = Instance(value.of)
        instance.attributes, instance.stand_in = dict(value.attributes), copy.copy(value.stand_in)
        return instance
    return copy.copy(value) if isinstance(value, Estimator | Dataset) else value


def _counter(call: Call) -> Value:
    counts = Mapping(exact=False)
    counts.counts = True
    update_mapping(call, counts)
    return counts


def _default_dict(call: Call) -> Value:
    mapping = Mapping()
    mapping.factory = (call.arg(0), call.site)
    return mapping


def _namespace(call: Call) -> Value:
    holder = Unknown()
    holder.members = dict(call.kwargs.items())
    return holder


def _product(call: Call) -> Value:
    return Zipped(call.args)


def _words(call: Call) -> Value:
    table = next((table for value in call.args[::-1] if (table := peek(call.m, value))), None)
    return METHODS["split"](call, table) if table else Unknown()


def metric(call: Call) -> Value:
    m = call.m
    predictions, steps, truth = m.ledger.mask_of(MarkKind.PREDICTION), 0, None
    for value in call.values():
        if (table := peek(m, value)) and table.rows:
            steps |= table.steps if table.steps & predictions else 0
            truth = truth or (None if table.steps & predictions else table)
    # Two sets of predictions may only be checked against each other, as after saving a model.
    rows = [{use.used.rows for use in experiments_behind(m, steps_in(m, it))} for it in call.args]
    are_alike = len(rows) > 1 and not rows[0].isdisjoint(rows[1])
    mark_scored(m, steps, call.site, Proof.UNSEEN if are_alike else Proof.METRIC, truth)
    if not steps and len(call.args) > 1 and all(_is_traced(m, value) for value in call.args):
        m.record.baselines.append(call.site)
    return statistic(steps & predictions) if steps else Unknown()


def _is_traced(m: Machine, value: Value) -> bool:
    table = peek(m, value)
    # A statistic counts: `np.full(len(y_test), y_train.mean())`.
    if table is None or any(path.origin.is_vague for path in table.rows):
        return False
    return not table.steps & m.ledger.mask_of(MarkKind.UNSEEN)


def report(call: Call) -> Value:
    """A table of results, which is no single score to choose by."""
    metric(call)
    return Unknown()


def run_objective(call: Call) -> Value:
    """An optimiser calls its objective again and again, and keeps what scores best."""
    m = call.m
    objective = call.arg(0, "func", "fn", "f")
    if is_callable(objective) and not (isinstance(objective, Function) and call.arg(None, "args")):
        with symbolic_pass(m):
            score = peek(m, m.call(call.passing(Unknown("trial")), objective))
        mark_chosen(m, score.steps if score else 0, call.site)
    return Unknown()


def _first(call: Call) -> Value:
    return call.arg(0, "iterable")


FUNCTIONS: dict[str, FunctionHandler] = {
    **named("copy.copy copy.deepcopy", _copy),
    **named("collections.Counter nltk.FreqDist", _counter),
    **named("tqdm tqdm_notebook delayed", _first, "*"),
    **named("word_tokenize wordpunct_tokenize simple_preprocess", _words, "*"),
    **named("re.split re.findall jieba.cut jieba.lcut", _words),
    **named("hyperopt.fmin skopt.gp_minimize bayes_opt.BayesianOptimization", run_objective),
    **named("types.SimpleNamespace argparse.Namespace", _namespace),
    **named("confusion_matrix classification_report", report, "*"),
    "*.trange": lambda call: call.m.call(call.passing(*call.args), External("builtins.range")),
    "collections.OrderedDict": lambda call: call.m.call(call, External("builtins.dict")),
    "collections.defaultdict": _default_dict,
    "functools.partial": lambda call: Partial(call.arg(0), call.args[1:], call.kwargs),
    "itertools.product": _product,
    "joblib.Parallel": lambda call: External("builtins.list"),
}
