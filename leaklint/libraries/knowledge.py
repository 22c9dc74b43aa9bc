"""The library models behind the interface that the interpreter asks for."""

from __future__ import annotations

from functools import lru_cache, partial
from typing import TYPE_CHECKING

from leaklint.domain.basis import Provenance
from leaklint.domain.extensions import Extensions
from leaklint.domain.marks import MarkKind
from leaklint.domain.steps import Kind
from leaklint.domain.symbols import Value
from leaklint.flow.arguments import Call
from leaklint.flow.data.handovers import hand_over
from leaklint.flow.data.unseen import unseen_call
from leaklint.flow.values import Unknown
from leaklint.libraries import callbacks, duck_typing, locations, step_making, utilities
from leaklint.libraries.binding import bind, write_back
from leaklint.libraries.effects.settings import DEFAULTS
from leaklint.libraries.effects.signatures import Signature, signature_of
from leaklint.libraries.estimators import boosting, classes, composites, ensembles, selectors
from leaklint.libraries.estimators.models import Model
from leaklint.libraries.estimators.transformers import Transformer
from leaklint.libraries.expressions.expression import Expression, run_arguments
from leaklint.libraries.frameworks import native_models, packages, training_loops
from leaklint.libraries.handlers import FunctionHandler, named
from leaklint.libraries.harmless import is_familiar
from leaklint.libraries.series import filters, indicators, rolling, shifts
from leaklint.libraries.splitting import splitters, validation
from leaklint.libraries.tables import (
    attributes,
    categories,
    constructors,
    datasets,
    files,
    functions,
    indexing,
    joining,
    learning_functions,
    merging,
    methods,
    polars,
    sampling,
    storage,
)

if TYPE_CHECKING:
    from leaklint.domain.tables import Table

FUNCTIONS: dict[str, FunctionHandler] = {
    name: handler
    for module in (
        *(functions, joining, sampling, files, datasets, composites, splitters, validation),
        *(constructors, learning_functions, native_models, training_loops, polars, utilities),
        *(callbacks, categories, merging, locations, storage),
        *(filters, rolling, shifts, boosting, ensembles, selectors),
    )
    for name, handler in module.FUNCTIONS.items()
}

# A package that has no entry for a name is taken to share the entry of the package it imitates.
_IMITATES = {
    **named("torch tensorflow scipy cupy jax", "numpy"),
    **named("polars cudf modin dask geopandas", "pandas"),
    **named("cuml imblearn", "sklearn"),
}
_CONVENTIONAL = {
    "np": "numpy",
    "pd": "pandas",
    "pl": "polars",
    "sm": "statsmodels.api",
    "tf": "tensorflow",
    "xgb": "xgboost",
    "lgb": "lightgbm",
    "plt": "matplotlib.pyplot",
    "sns": "seaborn",
    "preprocessing": "sklearn.preprocessing",
    "metrics": "sklearn.metrics",
    "nn": "torch.nn",
    "model_selection": "sklearn.model_selection",
    "stats": "scipy.stats",
    "spark": "pyspark.sql.SparkSession",
}
PACKAGES = frozenset(
    {name.partition(".")[0] for name in (*FUNCTIONS, *_CONVENTIONAL.values())}
    | {*_IMITATES, *files.PLOTTING, "leaklint", "category_encoders", "feature_engine"}
    | packages.UNMISTAKABLE
) - {"*"}
_is_familiar = lru_cache(maxsize=4096)(is_familiar)
_METRIC_ENDINGS = ("_score", "_error", "_loss")
_IN_METRICS = (*_METRIC_ENDINGS, "_matrix", "_report", "_curve", "_corrcoef", "_support")


def _transformer(call: Call, name: str, package: str) -> Value:
    kind = classes.kind_of(name, package)
    params = DEFAULTS.get(f"{package}.{name}", {}) | call.by_name()
    if call.is_open:
        params["**"] = True
    return Transformer(name, params, kind, call.site)


def class_handler(name: str, package: str = "") -> FunctionHandler | None:
    """By the class name alone, so that another library's class of that name works too."""
    table = classes
    if name in table.LEARNING or name in table.STATELESS or name in table.UNDERSAMPLERS:
        return partial(_transformer, name=name, package=package)
    if name in table.FOLD_SPLITTERS or name in table.SHUFFLE_SPLITTERS:
        return lambda call: splitters.Splitter(name, call)
    if name in table.SEARCHES:
        return lambda call: validation.Search(name, call)
    if (family := table.model_family(name)) is not None:
        return lambda call: Model(name, call.kwargs, family)
    return None


def _plot(call: Call) -> Value:
    files.note_plotted(call.m, call.values())
    figure = Unknown()
    figure.provenance = Provenance(call.site, "matplotlib.figure", is_fed=True)
    return figure


@lru_cache(maxsize=4096)
def handler_for(qualified: str) -> FunctionHandler | None:
    parts = qualified.split(".")
    package, name = parts[0], parts[-1]
    if package in files.PLOTTING and name != "load_dataset":
        return _plot
    if package in indicators.PACKAGES:
        return indicators.handler_of(name, package)
    if handler := packages.framework_handler(qualified):
        return handler
    if "keras" in parts:
        package = "keras"
    for owner in (package, _IMITATES.get(package), "*"):
        if handler := FUNCTIONS.get(f"{owner}.{name}"):
            return handler
    if qualified.startswith(classes.ROW_BY_ROW) and name[:1].isupper():
        return lambda call: Transformer(name, {}, None, call.site)
    if package == "tokenizers":
        return None
    if package == "smote_variants" and "SMOTE" in name:
        return lambda call: Transformer(name, {}, Kind.RESAMPLE, call.site)
    if handler := class_handler(name, package):
        return handler
    if package == "keras" and "layers" in parts:
        return lambda call: training_loops.Layer(name, {})
    if "datasets" in parts[:-1] and name.startswith(("load_", "fetch_", "make_")):
        is_plain = package != "keras" and name not in ("load_dataset", "load_files")
        return partial(files.bundled_data, name=name) if is_plain else None
    if name.endswith(_METRIC_ENDINGS) or (package == "sklearn" and "metrics" in parts):
        return None if "pairwise" in qualified else utilities.metric
    return None


@lru_cache(maxsize=4096)
def _signature_for(qualified: str) -> Signature | None:
    return signature_of(f"{qualified.partition('.')[0]}.{qualified.rpartition('.')[2]}")


def _declared(name: str, kind: Kind | None, call: Call) -> Value:
    """A class or a function from the settings: a function is the one that is handed a table."""
    table = call.table(0) if not name[:1].isupper() else None
    if table is None:
        return Transformer(name, call.kwargs, kind, call.site)
    if kind is None:
        return table.plus(call.m.mark(MarkKind.RESCALED, call.site)).uncertain()
    return step_making.learned_in_place(call, kind, table, name).uncertain()


def _table_method(call: Call, table: Table, name: str) -> Value:
    return packages.telling_method(call, table, name) or methods.call_table_method(
        call, table, name
    )


class Knowledge:
    def __init__(self, extensions: Extensions) -> None:
        self._declared: dict[str, FunctionHandler] = {}
        for names, kind in (
            (extensions.learning_steps, Kind.OTHER),
            (extensions.stateless_steps, None),
        ):
            for qualified in names:
                self._declared[qualified] = partial(_declared, qualified.rpartition(".")[2], kind)
        for qualified in extensions.splitters:
            is_class = qualified.rpartition(".")[2][:1].isupper()
            splitter = partial(splitters.Splitter, qualified)
            self._declared[qualified] = splitter if is_class else splitters.train_test_split

    table_method = staticmethod(_table_method)
    table_attribute = staticmethod(attributes.table_attribute)
    table_each = staticmethod(attributes.table_each)
    is_of_class = staticmethod(attributes.is_of_class)
    table_item = staticmethod(indexing.table_item)
    store_item = staticmethod(indexing.store_item)
    store_attribute = staticmethod(attributes.store_attribute)
    distinct = staticmethod(step_making.distinct)
    tally = staticmethod(step_making.tally)
    unknown_attribute = staticmethod(duck_typing.unknown_attribute)
    unknown_method = staticmethod(duck_typing.unknown_method)
    unknown_call = staticmethod(duck_typing.unknown_call)
    decorated = staticmethod(packages.decorated)
    run_as_framework = staticmethod(packages.run_as_framework)
    instance_method = staticmethod(duck_typing.instance_method)

    def qualify(self, name: str, stars: tuple[str, ...]) -> str | None:
        if name in _CONVENTIONAL or name in PACKAGES:
            return _CONVENTIONAL.get(name, name)
        for module in stars:
            package = "numpy" if module == "pylab" else module
            qualified = f"{package}.{name}"
            may_be = package not in indicators.PACKAGES or name.isupper()
            if package.endswith(".metrics"):
                # Any name in that module is taken for a metric, but `list` or `max` is not in it.
                may_be = name == "auc" or name.endswith(_IN_METRICS)
            if qualified in self._declared or (
                may_be and handler_for(qualified) not in (None, _plot)
            ):
                return qualified
        is_known = f"*.{name}" in FUNCTIONS or name in packages.BY_NAME
        is_known = is_known or bool(name[:1].isupper() and class_handler(name))
        if is_known or name.endswith(("accuracy_score", "f1_score", "auc_score", "squared_error")):
            return f"sklearn.{name}"
        return None

    def is_declared(self, qualified: str) -> bool:
        return qualified in self._declared

    def call(self, call: Call, qualified: str) -> Value:
        sampling.note_seeding(call.m, qualified)
        if qualified.startswith("numpy.") and isinstance(first := call.arg(0), Expression):
            # `np.log(pl.col("area"))` is an expression too.
            return Expression(lambda m, t: self.call(run_arguments(call, t), qualified), first.name)
        handler = self._declared.get(qualified) or handler_for(qualified)
        if handler is None:
            return unseen_call(call, qualified)
        if not (bind(call, _signature_for(qualified)) or qualified in self._declared):
            return duck_typing.unfollowed(call, qualified)
        if _is_familiar(qualified) or qualified in self._declared:
            result = handler(call)
            write_back(call, qualified, result)
            return result
        hand_over(call, qualified)
        return duck_typing.as_namesake(handler(call), qualified, call.site)

    def summarise(self, call: Call, table: Table, statistic: str) -> Value:
        return step_making.summarise(call, table, statistic, None, is_method=False)
