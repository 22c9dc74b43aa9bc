"""Lightning's `Trainer`, which calls the hooks of a data module or of the model itself."""

from __future__ import annotations

import ast

from leaklint.domain.site import Site
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Table
from leaklint.flow.arguments import Call
from leaklint.flow.data.combining import out_of_sight
from leaklint.flow.data.unseen import unseen_call
from leaklint.flow.guesses.sides import is_side_key
from leaklint.flow.python.iteration import items_of
from leaklint.flow.values import Function, Instance, LibraryObject, Mapping, Unknown
from leaklint.libraries.estimators.models import Model, called_held_out, examples_in
from leaklint.libraries.estimators.transformers import Estimator
from leaklint.libraries.frameworks.accelerators import Accelerator
from leaklint.libraries.frameworks.graphs import run_stage
from leaklint.libraries.frameworks.seeding import default_generator, seed_default
from leaklint.libraries.frameworks.trainers import network_of, train, use
from leaklint.libraries.handlers import FunctionHandler

_HOOKS = {
    "validate": ("val_dataloader", "validation_step"),
    "test": ("test_dataloader", "test_step"),
    "predict": ("predict_dataloader", "predict_step"),
}
_RESEEDS = "Lightning reseeds"


class _GivenSets(LibraryObject):
    """`LightningDataModule.from_datasets(train, val, test)`."""

    def __init__(self, call: Call) -> None:
        sides = enumerate(("train", "val", "test", "predict"))
        self.sets = {f"{side}_dataloader": call.arg(n, f"{side}_dataset") for n, side in sides}


def _hook(call: Call, holder: Value, name: str, *args: Value) -> Value:
    if isinstance(holder, _GivenSets):
        return holder.sets.get(name)
    if isinstance(holder, Instance) and holder.of.holder_of(name):
        owner = holder.of.holder_of(name)
        # As a stage, so that a mistake in `setup` is one finding however often that is run.
        return run_stage(call, owner and owner.attributes[name], [holder, *args], {})
    return None


def _is_data_module(value: Value) -> bool:
    hooks = ("train_dataloader", "val_dataloader", "test_dataloader")
    has_hooks = isinstance(value, Instance) and any(map(value.of.holder_of, hooks))
    return has_hooks or isinstance(value, _GivenSets)


def _may_have(model: Value, step: str) -> bool:
    """Without `validation_step`, the validation loader is never read."""
    if not isinstance(model, Instance) or model.of.holder_of(step):
        return True
    return not all(base.endswith("LightningModule") for base in model.of.outside_bases)


def _picks_its_own_rows(model: Value) -> bool:
    """`output[batch.val_mask]`: one batch then holds both sides, as a graph does."""
    classes = model.of.lineage if isinstance(model, Instance) else ()
    methods = [it for kind in classes for it in kind.attributes.values() if type(it) is Function]
    return any(
        isinstance(node, ast.Attribute) and "mask" in node.attr and is_side_key(node.attr)
        for method in methods
        for node in ast.walk(method.node)
    )


def _tables(call: Call, loaders: Value) -> list[Table]:
    listed = loaders.values() if isinstance(loaders, Mapping) else items_of(loaders)
    found = [examples_in(call, loader, None)[0] for loader in listed or [loaders] if loader]
    return [table for table in found if table is not None]


class Trainer(Estimator):
    def __init__(self, call: Call) -> None:
        super().__init__("Trainer", dict(call.kwargs))
        self._model: Value = None
        self._module: Value = None
        self._network: Model | None = None

    def method(self, call: Call, name: str) -> Value:
        if name == "fit":
            self.fit(call, call.arg(0, "model"), call.node_of(0, "model"))
            return None
        return self.evaluate(call, name) if name in _HOOKS else Unknown()

    def _set_up(self, call: Call, module: Value, stage: str) -> None:
        """`setup` runs again for each stage, and so does a split that it draws."""
        if _RESEEDS in call.m.notes:
            # After `seed_everything`, some versions and strategies seed again before each stage.
            default_generator(call.m).seed(call.m.notes[_RESEEDS])
        for holder in (module, self._model):
            _hook(call, holder, "prepare_data")
            _hook(call, holder, "setup", stage)

    def _loaders(self, call: Call, module: Value, hook: str) -> Value:
        return _hook(call, module, hook) or _hook(call, self._model, hook)

    def _validates(self) -> bool:
        """A trial of the code, on a batch or two, gives no score."""
        is_trial = self.params.get("fast_dev_run") is True
        return self.params.get("limit_val_batches") != 0 and not is_trial

    def fit(self, call: Call, model: Value, spelling: ast.expr | None) -> None:
        loaders = call.arg(1, "train_dataloaders", "train_dataloader")
        module = call.arg(3, "datamodule")
        if _is_data_module(loaders):
            module, loaders = loaders, None
        self._model, self._module = model, module
        self._network = network = network_of(call.m, model)
        self._set_up(call, module, "fit")
        for table in _tables(call, loaders or self._loaders(call, module, "train_dataloader"))[:1]:
            if _picks_its_own_rows(model):
                table = out_of_sight(call.m, table, call.site)
            train(call, network, table, spelling)
            if _may_have(model, "validation_step") and self._validates():
                given = call.arg(2, "val_dataloaders")
                watched = _tables(call, given or self._loaders(call, module, "val_dataloader"))
                for rows in watched:
                    network.watch(call, rows, stops=False, is_held_out=len(watched) == 1)

    def evaluate(self, call: Call, stage: str) -> Value:
        hook, step = _HOOKS[stage]
        self._model = call.arg(0, "model") or self._model
        loaders = call.arg(1, "dataloaders", "test_dataloaders", "val_dataloaders")
        module = call.arg(None, "datamodule")
        if _is_data_module(loaders):
            module, loaders = loaders, None
        module = module or (None if loaders else self._module)
        self._set_up(call, module, stage)
        network = network_of(call.m, self._model)
        # A model that this code did not train is the best checkpoint of the one that it did.
        network = network if network.fit or not self._network else self._network
        tables = _tables(call, loaders or self._loaders(call, module, hook))
        output: Value = Unknown()
        for table in tables if stage == "predict" or _may_have(self._model, step) else ():
            if loaders is None and len(tables) == 1 and stage != "predict":
                table = called_held_out(call, table)
            output = use(call, network, table, scored=stage != "predict")
        return output if len(tables) == 1 else unseen_call(call.passing())


def run_class(call: Call, train_dataloader: Function) -> None:
    """No trainer is in sight, but what the hooks are for is fixed."""
    m, node = call.m, train_dataloader.node
    assert not isinstance(node, ast.Lambda)
    call = Call(m, Site(call.site.source, node.body[-1]), [])
    module = m.call(call, train_dataloader.owner)
    # Nor is the seed, so each `setup` is taken to draw the same split.
    m.notes[_RESEEDS] = module
    trainer = Trainer(call)
    trainer.fit(call.passing(datamodule=module), Unknown(), None)
    trainer.evaluate(call, "test")
    del m.notes[_RESEEDS]


def _seed_everything(call: Call) -> Value:
    call.m.notes[_RESEEDS] = call.arg(0, "seed")
    return seed_default(call)


_FUNCTIONS: dict[str, FunctionHandler] = {
    "Fabric": Accelerator,
    "Trainer": Trainer,
    "from_datasets": _GivenSets,
    "seed_everything": _seed_everything,
}


def handler_for(parts: list[str]) -> FunctionHandler | None:
    return _FUNCTIONS.get(parts[-1])
