"""The `Trainer` of `transformers`, and those of the libraries that extend it."""

from __future__ import annotations

import copy
from functools import partial

from leaklint.domain.experiments import Proof
from leaklint.domain.site import Site
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Column, Form, Table
from leaklint.flow.arguments import Call
from leaklint.flow.data.scoring import mark_scored
from leaklint.flow.data.unseen import unseen_call
from leaklint.flow.machine import Machine
from leaklint.flow.values import LibraryObject, Mapping, Unknown
from leaklint.libraries.estimators.models import Model, called_held_out, examples_in
from leaklint.libraries.estimators.networks import Network
from leaklint.libraries.estimators.resuming import Memory
from leaklint.libraries.estimators.transformers import Estimator
from leaklint.libraries.frameworks.seeding import seed_default
from leaklint.libraries.frameworks.trainers import network_of, train, use
from leaklint.libraries.frameworks.wrappers import Wrapper
from leaklint.libraries.handlers import FunctionHandler
from leaklint.libraries.tables.storage import save, stored


def _inputs(call: Call, dataset: Value) -> Table | None:
    """The model reads only the columns that it has parameters for, and those are out of sight."""
    table = examples_in(call, dataset, None)[0] if dataset is not None else None
    if table is None:
        return None
    in_every_column = table.steps
    for column in table.every_column():
        in_every_column &= column.steps
    return table.holding(Column(in_every_column, object())).uncertain()


class Trainer(Estimator):
    def __init__(self, call: Call) -> None:
        names = ("model", "args", "data_collator", "train_dataset", "eval_dataset")
        super().__init__("Trainer", dict(zip(names, call.args, strict=False)) | call.kwargs)
        self._built = call
        self._network = network_of(call.m, self.params.get("model"))

    def store_attribute(self, call: Call, name: str, value: Value) -> None:
        self.params = self.params | {name: value}

    def method(self, call: Call, name: str) -> Value:
        if name == "train" and (table := _inputs(call, self.params.get("train_dataset"))):
            fit = train(call, self._network, table, None)
            if self._built.site.source is call.site.source:
                fit.data = self._built.node_of(3, "train_dataset")
            for rows in self._evaluation_sets(call) if self._evaluates_while_training() else ():
                self._network.watch(call, rows, stops=False)
        elif name == "save_model":
            save(call.passing(call.arg(0, "output_dir")), _with_its_weights(self._network))
        elif name == "evaluate":
            given = _inputs(call, call.arg(0, "eval_dataset"))
            for rows in [given] if given else self._evaluation_sets(call):
                use(call, self._network, rows, scored=True)
        elif name == "predict" and (table := _inputs(call, call.arg(0, "test_dataset"))):
            return use(call, self._network, table, scored="compute_metrics" in self.params)
        return Unknown()

    def _evaluation_sets(self, call: Call) -> list[Table]:
        given = self.params.get("eval_dataset")
        sets = given.values() if isinstance(given, Mapping) else [given]
        tables = [table for dataset in sets if (table := _inputs(call, dataset))]
        return [called_held_out(call, tables[0])] if len(sets) == len(tables) == 1 else tables

    def _evaluates_while_training(self) -> bool:
        options = getattr(self.params.get("args"), "members", None) or {}
        strategy = options.get("eval_strategy") or options.get("evaluation_strategy")
        return strategy not in (None, "no")


def _arguments(call: Call, maker: str) -> Value:
    options = unseen_call(call.passing(), maker)
    options.members = dict(call.kwargs.items())
    return options


def _pretrained(call: Call, maker: str) -> Value:
    model = unseen_call(call, maker)
    saved = stored(call, call.arg(0))
    model.stand_in = _with_its_weights(saved) if isinstance(saved, Model) else Pretrained("model")
    return model


def _with_its_weights(network: Model) -> Model:
    """Training either of the two then leaves the other as it is."""
    twin = copy.copy(network)
    twin.memory = Memory(network.memory.fits)
    return twin


class Pretrained(Network):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.is_pretrained = True

    def method(self, call: Call, name: str) -> Value:
        if name == "save_pretrained":
            return save(call.passing(call.arg(0, "save_directory")), _with_its_weights(self))
        return super().method(call, name)

    def call(self, call: Call) -> Value:
        output = super().call(call)
        return _Output(output) if isinstance(output, Table) else output


class _Output(Wrapper):
    """A model that is handed the labels works out its own loss."""

    def attribute(self, m: Machine, name: str, site: Site) -> Value:
        if name == "loss":
            mark_scored(
                m, self.table.steps, site, Proof.MONITOR, self.table.minus(self.table.steps)
            )
        return self.table

    def item(self, m: Machine, key: Value, site: Site) -> Value:
        return self.attribute(m, key, site) if isinstance(key, str) else self.table

    def unpack(self, m: Machine, count: int) -> list[Value] | None:
        return [self.table] * count


class Tokenizer(LibraryObject):
    """One that is loaded. It has learned from none of these texts, and drops none."""

    def call(self, call: Call) -> Value:
        texts = call.table(0, "text", "batch_text_or_text_pairs", "text_target")
        if texts is None or not texts.holds_rows:
            return Unknown()
        encoded = Mapping(exact=False)
        for name in ("input_ids", "attention_mask"):
            encoded.entries[name] = (name, texts.merged().shaped(Form.ARRAY))
        return encoded

    def method(self, call: Call, name: str) -> Value:
        if name in ("encode_plus", "batch_encode_plus"):
            return self.call(call)
        return unseen_call(call, f"transformers.Tokenizer.{name}")


def handler_for(parts: list[str]) -> FunctionHandler | None:
    name, qualified = parts[-1], ".".join(parts)
    if name.endswith("Trainer"):
        return Trainer
    if name.endswith("TrainingArguments") or (parts[0] == "trl" and name.endswith("Config")):
        return partial(_arguments, maker=qualified)
    if name == "from_pretrained" and "Tokenizer" in parts[-2]:
        return lambda call: Tokenizer()
    if name == "from_pretrained" and ("Model" in parts[-2] or "For" in parts[-2]):
        return partial(_pretrained, maker=qualified)
    return seed_default if name == "set_seed" else None
