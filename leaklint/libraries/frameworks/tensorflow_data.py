"""`tf.data`, and the Keras loaders that read a folder and set a share of it aside."""

from __future__ import annotations

from functools import partial

from leaklint.domain import amounts
from leaklint.domain.steps import Kind
from leaklint.domain.symbols import Value
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.cutting import length_of
from leaklint.flow.data.unseen import unseen_call
from leaklint.flow.python.iteration import items_of
from leaklint.flow.values import Seq, Unknown, symbol_of
from leaklint.libraries.estimators.transformers import Transformer
from leaklint.libraries.frameworks.examples import (
    Stream,
    concatenated,
    rows_of,
    sliced,
    stored_examples,
)
from leaklint.libraries.handlers import FunctionHandler
from leaklint.libraries.series.rolling import slid
from leaklint.libraries.tables.datasets import Dataset, dataset_of, paired, windows_from_array
from leaklint.libraries.tables.storage import file_key

_REGROUPING = frozenset({"batch", "padded_batch", "ragged_batch", "rebatch", "unbatch"})
_KEEPING = frozenset({"prefetch", "with_options", "as_numpy_iterator", "reset", "ignore_errors"})
_FEATUREWISE = ("featurewise_center", "featurewise_std_normalization", "zca_whitening")
# A share of the files is kept as a position among this many.
_WHOLE = 10_000
# Where `shuffle` stands among the parameters. `seed`, `validation_split`, `subset` follow.
_SHUFFLE_AT = {
    "image_dataset_from_directory": 7,
    "text_dataset_from_directory": 6,
    "audio_dataset_from_directory": 8,
}


class TensorFlowDataset(Stream):
    def method(self, call: Call, name: str) -> Value:
        first = call.arg(0, "count", "buffer_size", "batch_size")
        if name == "take":
            return self if first == -1 else self.between(call, None, first)
        if name == "skip":
            return self.between(call, first, None)
        if name == "shuffle" and first != 1:
            again = call.arg(2, "reshuffle_each_iteration")
            is_redrawn = again is True or (again is None and not call.is_open)
            seed = call.arg(1, "seed")
            # With a global seed set, two shuffles that have none of their own may be the same.
            return self.shuffled(self if seed is None else seed, on_each_pass=is_redrawn)
        if name in ("cache", "snapshot"):
            return self.settled()
        if name == "repeat":
            return self if first == 1 else self.repeated(call)
        if name in _REGROUPING:
            return self.in_order((name, symbol_of(first)))
        if name == "window":
            width, shift = call.arg(0, "size"), call.arg(1, "shift")
            return self.changed(lambda rows: slid(call, rows, width, shift or width))
        if name == "flat_map" and _only_batches(call.arg(0, "map_func")):
            return self.having(self.parts)
        if name == "shard":
            return self.sharded(call)
        if name == "concatenate":
            return concatenated(call, [self, _stream(dataset_of(call, call.arg(0, "dataset")))])
        if name == "cardinality":
            return length_of(rows_of(call.m, self).rows)
        if name == "map":
            mapped = super().method(call, name)
            if isinstance(mapped, Dataset) and rows_of(call.m, mapped).holds_rows:
                return self.having(mapped.parts)
            return self.having(self.parts)
        if name in _KEEPING or name == "shuffle":
            return self.having(self.parts)
        return self.filtered(call).settled()


def _only_batches(function: Value) -> bool:
    """`flat_map(lambda window: window.batch(width))` makes a tensor of each window."""
    body = getattr(getattr(function, "node", None), "body", None)
    return getattr(getattr(body, "func", None), "attr", "") == "batch"


def _windows_from_array(call: Call) -> Value:
    windows = windows_from_array(call)
    if not isinstance(windows, Dataset):
        return windows
    stream, seed = _stream(windows), call.arg(7, "seed")
    return stream.shuffled(seed) if call.arg(6, "shuffle") is True else stream


def _stream(dataset: Dataset) -> TensorFlowDataset:
    return dataset if isinstance(dataset, TensorFlowDataset) else TensorFlowDataset(dataset.parts)


def _slices(call: Call) -> TensorFlowDataset:
    return _stream(dataset_of(call, call.arg(0, "tensors")))


def _zipped(call: Call) -> Value:
    given = items_of(call.arg(0, "datasets")) or call.args
    if not all(isinstance(dataset, Dataset) for dataset in given):
        return Unknown()
    parts = Seq([dataset.parts for dataset in given if isinstance(dataset, Dataset)], is_tuple=True)
    return TensorFlowDataset(parts).identified(call)


def _listed_files(call: Call) -> Value:
    pattern = call.arg(0, "file_pattern")
    examples = stored_examples(call, ("files", symbol_of(pattern)), pattern)
    files = TensorFlowDataset(examples.as_table(call.m))
    shuffles = call.arg(1, "shuffle")
    if shuffles is True or (shuffles is None and not call.is_open):
        return files.shuffled(call.arg(2, "seed"), on_each_pass=True)
    return files


def _records(call: Call) -> Value:
    files = call.arg(0, "filenames")
    if isinstance(files, Dataset) or peek(call.m, files):
        return _slices(call.passing(files)).in_order(None)
    return _stream(stored_examples(call, ("records", file_key(call.m, files)), files))


def _catalogued(call: Call) -> Value:
    """`tfds.load`."""

    def split_of(split: Value) -> TensorFlowDataset:
        key = ("tfds", symbol_of(call.arg(0, "name")), symbol_of(split))
        return _stream(stored_examples(call, key, split))

    wanted = call.arg(None, "split")
    if wanted is None or call.arg(None, "batch_size") == -1:
        return unseen_call(call, "tensorflow_datasets.load")
    listed = items_of(wanted)
    parts: list[Value] = [sliced(call, text, split_of) for text in listed or [wanted]]
    result = parts[0] if listed is None else Seq(parts)
    return Seq([result, Unknown()], is_tuple=True) if call.arg(None, "with_info") else result


def _folder(call: Call, classes: Value) -> TensorFlowDataset:
    folder = call.arg(0, "directory")
    key = ("folder", file_key(call.m, folder), symbol_of(classes))
    return _stream(stored_examples(call, key, folder))


def _share(share: Value, *, from_the_end: bool) -> Value:
    if isinstance(share, int | float):
        return round(_WHOLE * (1 - share if from_the_end else share))
    scaled = amounts.scale(share, _WHOLE)
    return amounts.add(_WHOLE, scaled, -1) if from_the_end else scaled


def _side(call: Call, files: TensorFlowDataset, edge: Value, subset: str, first: str) -> Stream:
    """The subset called `first` is the files before `edge`, and the other is the rest."""
    part = files.between(call, *((None, edge) if subset == first else (edge, None)))
    for path in rows_of(call.m, part).rows:
        path.show_role("train" if subset == "training" else "test")
        if path.cut:
            path.cut.whole = rows_of(call.m, files).rows
    return part.as_part_of(call.m, files)


def _from_directory(call: Call, at: int) -> Value:
    files = _folder(call, call.arg(3, "class_names"))
    shuffles, seed = call.arg(at, "shuffle", default=True), call.arg(at + 1, "seed")
    share, subset = call.arg(at + 2, "validation_split"), call.arg(at + 3, "subset")
    if call.is_open or not isinstance(shuffles, bool) or not isinstance(subset, str | None):
        unseen = [files.filtered(call), files.filtered(call)]
        return Seq([*unseen]) if subset == "both" else unseen[0]
    if subset is None or share is None:
        return files.shuffled(seed, on_each_pass=True) if shuffles else files
    files = files.shuffled(seed) if shuffles else files.in_order("by name")
    edge = _share(share, from_the_end=True)
    sides: list[Value] = []
    for name in ("training", "validation") if subset == "both" else (subset,):
        side = _side(call, files, edge, name, "training")
        is_redrawn = shuffles and (subset != "both" or name == "training")
        sides.append(side.shuffled(seed, on_each_pass=True) if is_redrawn else side)
    return Seq(sides) if subset == "both" else sides[0]


class ImageGenerator(Transformer):
    """`ImageDataGenerator`. Its validation subset is the first files, whatever the seed."""

    def __init__(self, call: Call) -> None:
        learns = any(call.arg(None, option) is True for option in _FEATUREWISE)
        kind = Kind.SCALE if learns else None
        super().__init__("ImageDataGenerator", dict(call.kwargs), kind, call.site)
        self._share = call.arg(None, "validation_split", default=Unknown() if call.is_open else 0)

    def method(self, call: Call, name: str) -> Value:
        examples: Value
        if name == "flow_from_directory":
            examples = _folder(call, call.arg(3, "classes"))
        elif name == "flow_from_dataframe":
            examples = _of_frame(call)
        elif name == "flow":
            examples = paired(call)
        else:
            return super().method(call, name)
        if not isinstance(examples, Dataset):
            return examples
        examples = examples.changed(lambda table: table.plus(self.steps))
        files, subset = _stream(examples), call.arg(None, "subset")
        if call.is_open or not isinstance(subset, str | None):
            return files.filtered(call)
        if subset is None or (subset == "training" and self._share == 0):
            return files
        edge = _share(self._share, from_the_end=False)
        if edge == 0:
            return files.filtered(call)
        return _side(call, files.in_order("for a generator"), edge, subset, "validation")


def _of_frame(call: Call) -> Value:
    """The frame only lists files, so of its steps none reaches the images but a resampling."""
    frame = call.table(0, "dataframe")
    if frame is None:
        return Unknown()
    names = frame.select([call.arg(2, "x_col", default="filename")]).merged()
    return Dataset(Seq([names], is_tuple=True)).identified(call, call.arg(0, "dataframe"))


def _split_dataset(call: Call) -> Value:
    dataset = _stream(dataset_of(call, call.arg(0, "dataset"))).settled()
    if call.arg(3, "shuffle") is True:
        dataset = dataset.shuffled(call.arg(4, "seed"))
    edge = call.m.derived("edge", call.arg(1, "left_size"), call.arg(2, "right_size"))
    return Seq([dataset.between(call, None, edge), dataset.between(call, edge, None)])


def _cardinality(call: Call) -> Value:
    table = peek(call.m, call.arg(0, "dataset"))
    return length_of(table.rows) if table and table.rows else Unknown()


_FUNCTIONS: dict[str, FunctionHandler] = {
    **{name: partial(_from_directory, at=at) for name, at in _SHUFFLE_AT.items()},
    "ImageDataGenerator": ImageGenerator,
    "TFRecordDataset": _records,
    "TextLineDataset": _records,
    "cardinality": _cardinality,
    "from_tensor_slices": _slices,
    "list_files": _listed_files,
    "split_dataset": _split_dataset,
    "timeseries_dataset_from_array": _windows_from_array,
    "zip": _zipped,
}


def handler_for(parts: list[str]) -> FunctionHandler | None:
    if parts[0] == "tensorflow_datasets":
        return _catalogued if parts[-1] == "load" else None
    return _FUNCTIONS.get(parts[-1])
