"""Which module describes which framework. Each is imported when the code first uses its package."""

import ast
from importlib import import_module

from leaklint.domain.site import Site
from leaklint.domain.symbols import Value
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek
from leaklint.flow.machine import Machine
from leaklint.flow.values import External, Function, LibraryObject
from leaklint.libraries.frameworks.graphs import Decorating, run_graphs
from leaklint.libraries.handlers import FunctionHandler, named

_BY_PACKAGE = {
    **named("torch torchvision", "torch_data"),
    **named("evaluate torchmetrics", "metrics"),
    **named("accelerate", "accelerators"),
    **named("lightning pytorch_lightning", "lightning"),
    **named("tensorflow keras tf_keras keras_preprocessing tensorflow_datasets", "tensorflow_data"),
    **named("transformers trl sentence_transformers setfit", "hugging_face_trainers"),
    **named("datasets", "hugging_face_datasets"),
    **named("pyspark", "spark_ml"),
    **named("darts", "forecasting.darts"),
    **named("statsforecast mlforecast neuralforecast utilsforecast", "forecasting.nixtla"),
    **named("statsmodels pmdarima prophet fbprophet neuralprophet", "forecasting.classical"),
    **named("kedro", "stages.kedro"),
    **named("airflow", "stages.airflow"),
    **named("argparse click dvc fire hydra typer", "stages.command_lines"),
}
# A project's own module may well be called `datasets` or `transformers`, but hardly one of these.
UNMISTAKABLE = frozenset({"darts", "kedro", "metaflow", "pytorch_lightning", "statsforecast"})
# Other packages have classes of these names that do the same, and fragments do not import them.
BY_NAME = {
    **named("DataLoader TensorDataset Subset SubsetRandomSampler random_split", "torch_data"),
    **named("from_tensor_slices ImageDataGenerator", "tensorflow_data"),
}
_BY_METHOD = {
    **named("split_after split_before", "forecasting.darts"),
    "randomSplit": "spark_frames",
    "train_test_split": "hugging_face_datasets",
}
_DECORATE = ("airflow.", "click.", "hydra.")
_DRIVEN = {
    **named("LightningDataModule LightningModule", ("train_dataloader", "lightning")),
    "FlowSpec": ("start", "stages.metaflow"),
}


def framework_handler(qualified: str) -> FunctionHandler | None:
    parts = qualified.split(".")
    module = BY_NAME.get(parts[-1]) or _BY_PACKAGE.get(parts[0])
    if qualified == "sys.argv[]":
        module = "stages.command_lines"
    if module is None:
        return None
    handler: FunctionHandler | None = import_module(f"{__package__}.{module}").handler_for(parts)
    return handler


def telling_method(call: Call, receiver: Value, name: str) -> Value:
    """None, unless only one framework's tables have a method of this name."""
    # `helpers.train_test_split(X, y)` is a function of some module.
    if name not in _BY_METHOD or (name == "train_test_split" and peek(call.m, call.arg(0))):
        return None
    table = call.m.as_table(receiver)
    result: Value = import_module(f"{__package__}.{_BY_METHOD[name]}").adopted(call, table, name)
    return result


def decorated(m: Machine, function: Function) -> Value:
    result: Value = function
    for decorator in reversed(getattr(function.node, "decorator_list", ())):
        root = decorator
        while isinstance(root, ast.Call | ast.Attribute):
            root = root.func if isinstance(root, ast.Call) else root.value
        # To look any other name up might run a module that nothing else needs.
        if getattr(root, "id", "") not in ("task", "click", "hydra", "app"):
            continue
        owner = m.evaluate(root)
        is_listed = isinstance(owner, External) and f"{owner.name}.".startswith(_DECORATE)
        if is_listed or isinstance(owner, Decorating):
            made = m.call(Call(m, m.site(decorator), [function]), m.evaluate(decorator))
            result = made if isinstance(made, LibraryObject) else result
    return result


def run_as_framework(m: Machine, function: Function | None) -> None:
    """A method that nothing calls may be where a framework starts on its class."""
    for base in function.owner.outside_bases if function and function.owner else ():
        hook, module = _DRIVEN.get(base.rpartition(".")[2], ("", ""))
        if function and getattr(function.node, "name", None) == hook:
            call = Call(m, Site(function.scope.source, function.node), [])
            import_module(f"{__package__}.{module}").run_class(call, function)
    run_graphs(m)
