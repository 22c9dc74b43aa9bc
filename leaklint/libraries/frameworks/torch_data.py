"""PyTorch's loaders, subsets and samplers, and torchvision's data sets."""

from __future__ import annotations

from functools import partial

from leaklint.domain.symbols import Value
from leaklint.domain.tables import Form
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.cutting import length_of
from leaklint.flow.data.unseen import unseen_call
from leaklint.flow.python.iteration import each_of, items_of
from leaklint.flow.values import LibraryObject, Seq, Slice, Unknown, symbol_of
from leaklint.libraries.frameworks.examples import concatenated, picked, rows_of, stored_examples
from leaklint.libraries.frameworks.seeding import Generator, default_generator, seed_default
from leaklint.libraries.handlers import FunctionHandler, named
from leaklint.libraries.tables.datasets import Dataset, dataset_of
from leaklint.libraries.tables.storage import file_key

# A new `torch.Generator()` always starts from this seed.
_FIRST_SEED = 67280421310721
_LEAVE_THE_ROWS = frozenset({"transform", "target_transform", "transforms", "download", "loader"})
# A name that a fragment leaves unbound is qualified as scikit-learn's.
_HAVE_THIS_LOADER = ("torch", "monai", "paddle", "sklearn")
WITH_TRAIN_FLAG = ("MNIST", "FashionMNIST", "KMNIST", "CIFAR10", "CIFAR100", "USPS")


class Positions(LibraryObject):
    """A sampler that counts up to the length of what it is given, whatever that holds."""

    def __init__(self, source: Value) -> None:
        self.source = source


def _loader(call: Call) -> Value:
    dataset = dataset_of(call, call.arg(0, "dataset"))
    sampler = call.arg(3, "sampler") or call.arg(4, "batch_sampler")
    if sampler is None and call.is_open and not _are_options(call):
        sampler = Unknown()
    loader = Dataset(dataset.parts) if sampler is None else _sampled(call, dataset, sampler)
    loader.base = dataset
    return loader


def _graph_loader(call: Call) -> Value:
    """Both sides may be one graph, whose masks say which of its nodes each side reads."""
    loader = _loader(call)
    assert isinstance(loader, Dataset)
    return loader.filtered(call) if _is_unsplit(call, loader) else loader


def _is_unsplit(call: Call, dataset: Dataset) -> bool:
    return not any(path.visible.cut for path in rows_of(call.m, dataset).rows)


def _unseen_loader(call: Call) -> Value:
    """A class of the user's with this name may pick rows by any of its other arguments."""
    return dataset_of(call, call.arg(0, "dataset")).filtered(call)


def _are_options(call: Call) -> bool:
    """With `shuffle=True` there is no sampler among the other arguments: it would be refused."""
    return call.arg(2, "shuffle") is True


def _sampled(call: Call, dataset: Dataset, sampler: Value) -> Dataset:
    m = call.m
    if isinstance(sampler, Positions):
        source = peek(m, sampler.source)
        if source is None or source.form is not Form.INDEX:
            counted, own = dataset_of(call, sampler.source).as_table(m), dataset.as_table(m)
            if counted and own and counted.rows == own.rows:
                return Dataset(dataset.parts)
            return picked(call, dataset, Unknown())
        # `SequentialSampler(val_idx)` gives 0, 1, 2..., and not the numbers in `val_idx`.
        return picked(call, dataset, Slice(None, length_of(source.rows)))
    return picked(call, dataset, sampler)


def _weighted_sampler(call: Call) -> Value:
    """A weight for each label gives every row a chance. Others may be zero for any."""
    weights = call.arg(0, "weights")
    table = peek(call.m, weights)
    is_by_label = isinstance(weights, Seq) or bool(table and table.blended().origins)
    return None if is_by_label else Unknown()


def _subset(call: Call) -> Value:
    dataset = dataset_of(call, call.arg(0, "dataset"))
    subset = picked(call, dataset, call.arg(1, "indices"))
    subset.base = dataset
    return subset


def _random_split(call: Call) -> Value:
    dataset, lengths = dataset_of(call, call.arg(0, "dataset")), call.arg(1, "lengths")
    count = len(lengths.items) if isinstance(lengths, Seq) and lengths.exact else 2
    table, generator = dataset.as_table(call.m), call.arg(2, "generator")
    if generator is None and not call.is_open:
        generator = default_generator(call.m)
    elif not isinstance(generator, Generator):
        generator = Generator("out of sight")
    sides = dataset.split(generator.cut(call, (table and table.rows, symbol_of(lengths))), count)
    for side in sides:
        side.base = dataset
    return Seq([*sides])


def _concatenation(call: Call) -> Value:
    listed = call.arg(0, "datasets")
    parts = items_of(listed) or each_of(call.m, listed)
    return concatenated(call, [dataset_of(call, part) for part in parts])


def _vision_dataset(call: Call, name: str) -> Value:
    if call.is_open or name == "FakeData":
        return unseen_call(call, name)
    given = {key: value for key, value in call.kwargs.items() if key not in _LEAVE_THE_ROWS}
    root = file_key(call.m, given.pop("root", call.arg(0)))
    others = call.args[1:]
    if name in WITH_TRAIN_FLAG:
        # Wherever it is kept, it is the same download.
        root, others, given = name, [], {"train": call.arg(1, "train", default=True)}
    elif name == "ImageFolder":
        others = []
    key = (
        name,
        root,
        *map(symbol_of, others),
        *sorted((k, symbol_of(v)) for k, v in given.items()),
    )
    side = given.get("train", given.get("split"))
    return stored_examples(call, key, call.arg(0, "root") if side is None else side)


_FUNCTIONS: dict[str, FunctionHandler] = {
    **named("RandomSampler SequentialSampler", lambda c: Positions(c.arg(0, "data_source"))),
    **named("manual_seed set_rng_state", seed_default),
    "BatchSampler": lambda call: call.arg(0, "sampler"),
    "ConcatDataset": _concatenation,
    "DataLoader": _loader,
    "DistributedSampler": lambda call: Positions(call.arg(0, "dataset")),
    "Generator": lambda call: Generator(_FIRST_SEED),
    "Subset": _subset,
    "SubsetRandomSampler": lambda call: call.arg(0, "indices"),
    "TensorDataset": lambda call: dataset_of(call, Seq(call.args, is_tuple=True)),
    "WeightedRandomSampler": _weighted_sampler,
    "random_split": _random_split,
}


def handler_for(parts: list[str]) -> FunctionHandler | None:
    name = parts[-1]
    if parts[0] == "torchvision" and "datasets" in parts and name[:1].isupper():
        return partial(_vision_dataset, name=name)
    if name == "DataLoader" and parts[0] == "torch_geometric":
        return _graph_loader
    if name == "DataLoader" and parts[0] not in _HAVE_THIS_LOADER:
        return _unseen_loader
    return None if "cuda" in parts else _FUNCTIONS.get(name)
