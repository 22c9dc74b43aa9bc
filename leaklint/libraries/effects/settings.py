"""The arguments that change what a transformer learns."""

from typing import NamedTuple

from leaklint.domain.steps import Kind
from leaklint.domain.symbols import Value
from leaklint.libraries.handlers import named

GIVEN = object()
"""Any value but the ones that leave the choice to the data."""
_LEFT_TO_DATA = (None, "auto", "uniform", "quantile")


class Setting(NamedTuple):
    arguments: dict[str, object]
    learns: Kind | None = None
    """What the step learns with all of these arguments. By default, nothing."""

    def holds(self, params: dict[str, Value]) -> bool:
        return all(
            params.get(name) not in _LEFT_TO_DATA if value is GIVEN else params.get(name) == value
            for name, value in self.arguments.items()
        )


def _fixed_by(**arguments: object) -> tuple[Setting, ...]:
    return (Setting(arguments),)


SETTINGS: dict[str, tuple[Setting, ...]] = {
    **named("CountVectorizer TextVectorization", _fixed_by(vocabulary=GIVEN)),
    **named("StringLookup IntegerLookup", _fixed_by(vocabulary=GIVEN)),
    **named("MissingIndicator", _fixed_by(features="all")),
    "SimpleImputer": (
        Setting({"strategy": "constant", "add_indicator": True}, Kind.FILTER),
        *_fixed_by(strategy="constant"),
    ),
    "AddMissingIndicator": _fixed_by(missing_only=False),
    "CategoricalImputer": (Setting({"imputation_method": "frequent"}, Kind.IMPUTE), Setting({})),
    "CyclicalFeatures": _fixed_by(max_values=GIVEN),
    "Discretization": _fixed_by(bin_boundaries=GIVEN),
    "GenericUnivariateSelect": _fixed_by(param="all"),
    "LogCpTransformer": _fixed_by(C=GIVEN),
    "MultiLabelBinarizer": _fixed_by(classes=GIVEN),
    "Normalization": _fixed_by(mean=GIVEN),
    "OneHotEncoder": (
        Setting({"min_frequency": GIVEN}, Kind.ONE_HOT),
        Setting({"max_categories": GIVEN}, Kind.ONE_HOT),
        *_fixed_by(categories=GIVEN),
    ),
    "OrdinalEncoder": (
        Setting({"min_frequency": GIVEN}, Kind.ORDINAL),
        Setting({"max_categories": GIVEN}, Kind.ORDINAL),
        *_fixed_by(categories=GIVEN),
        *_fixed_by(mapping=GIVEN),
        Setting({"encoding_method": "ordered"}, Kind.TARGET),
    ),
    "RBFSampler": (Setting({"gamma": "scale"}, Kind.SCALE),),
    "RandomUnderSampler": (Setting({"replacement": True}, Kind.RESAMPLE),),
    **named("RobustScaler robust_scale", _fixed_by(with_centering=False, with_scaling=False)),
    "SelectKBest": _fixed_by(k="all"),
    "SelectPercentile": _fixed_by(percentile=100),
    "SplineTransformer": _fixed_by(knots=GIVEN),
    **named("StandardScaler scale", _fixed_by(with_mean=False, with_std=False)),
    "TfidfTransformer": _fixed_by(use_idf=False),
    "TfidfVectorizer": _fixed_by(vocabulary=GIVEN, use_idf=False),
    "ValueClipper": (Setting({"percentiles": GIVEN}, Kind.BOUNDS), Setting({})),
}
"""By the name of a class or a function. The first setting that holds decides."""

DEFAULTS: dict[str, dict[str, Value]] = {
    "feature_engine.OrdinalEncoder": {"encoding_method": "ordered"},
}
"""Where one library's class differs from its namesakes."""

READS_LABELS_TO_TRANSFORM = frozenset({"CatBoostEncoder", "LeaveOneOutEncoder"})
"""`transform(X, y)` writes `y` into the result."""


def kind_given(name: str, kind: Kind | None, params: dict[str, Value]) -> Kind | None:
    """What a class that learns `kind` by default learns with these arguments."""
    return next((s.learns for s in SETTINGS.get(name, ()) if s.holds(params)), kind)
