"""Which module describes which framework. Each is imported when the code first uses its package."""

from importlib import import_module

from leaklint.domain.site import Site
from leaklint.flow.arguments import Call
from leaklint.flow.machine import Machine
from leaklint.flow.values import Function
from leaklint.libraries.frameworks.graphs import run_graphs
from leaklint.libraries.handlers import FunctionHandler, named

_BY_PACKAGE = {
    **named("torch torchvision", "torch_data"),
    **named("lightning pytorch_lightning", "lightning"),
    **named("tensorflow keras tf_keras keras_preprocessing", "tensorflow_data"),
    **named("transformers trl sentence_transformers setfit", "hugging_face_trainers"),
    **named("datasets", "hugging_face_datasets"),
    **named("pyspark", "spark_ml"),
    **named("darts", "darts"),
    **named("statsforecast mlforecast neuralforecast utilsforecast", "nixtla"),
    **named("kedro", "stages.kedro"),
    **named("airflow", "stages.airflow"),
}
# Other packages have classes of these names that do the same, and fragments do not import them.
BY_NAME = {
    **named("DataLoader TensorDataset Subset SubsetRandomSampler random_split", "torch_data"),
    **named("from_tensor_slices ImageDataGenerator", "tensorflow_data"),
}
_DRIVEN = {
    **named("LightningDataModule LightningModule", ("train_dataloader", "lightning")),
    "FlowSpec": ("start", "stages.metaflow"),
}


def framework_handler(qualified: str) -> FunctionHandler | None:
    parts = qualified.split(".")
    module = BY_NAME.get(parts[-1]) or _BY_PACKAGE.get(parts[0])
    if module is None:
        return None
    handler: FunctionHandler | None = import_module(f"{__package__}.{module}").handler_for(parts)
    return handler


def run_as_framework(m: Machine, function: Function | None) -> None:
    """A method that nothing calls may be where a framework starts on its class."""
    for base in function.owner.outside_bases if function and function.owner else ():
        hook, module = _DRIVEN.get(base.rpartition(".")[2], ("", ""))
        if function and getattr(function.node, "name", None) == hook:
            call = Call(m, Site(function.scope.source, function.node), [])
            import_module(f"{__package__}.{module}").run_class(call, function)
    run_graphs(m)
