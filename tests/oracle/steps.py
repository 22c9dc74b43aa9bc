"""The preprocessing steps that workflows are made of, as templates of code.

In a template `$d` is the data, `$y` its labels, and any other `$name` a piece of learned state.
"""

from typing import NamedTuple

from tests.oracle.rows import CITIES, MEASURES


class Step(NamedTuple):
    name: str
    apply: str
    state: tuple[tuple[str, str], ...] = ()
    """(name, expression). A step that learns but has none learns from the data it is applied to."""
    writes: str | None = None
    """The subscript that is assigned to; None replaces the whole table."""
    learns: bool = True
    estimator: str | None = None
    reads: str = "$d"
    returns: str | None = None
    """"frame", "array" or "sparse", where the step decides it."""
    only_after_splits: bool = False
    """Lists categories, which before a split is for an opt-in rule."""

    @property
    def takes_labels(self):
        return any("$y" in expression for _, expression in self.state)

    @property
    def reads_label_column(self):
        return '"target"' in self.apply + "".join(expression for _, expression in self.state)

    @property
    def needs_labels(self):
        return self.takes_labels or self.reads_label_column


def by_hand(name, column, apply, **state):
    """`$c` is short for the column."""
    if column is None:
        return Step(name, apply, tuple(state.items()))
    read = f'$d["{column}"]'
    expanded = tuple((key, expression.replace("$c", read)) for key, expression in state.items())
    return Step(name, apply.replace("$c", read), expanded, f'"{column}"')


def stateless(step):
    return step._replace(learns=False)


def listing_categories(step):
    return step._replace(only_after_splits=True)


def library(estimator, columns=None, labels=None, returns="array"):
    """`reads` holds the arguments of `fit`."""
    writes = columns and "[" + ", ".join(f'"{column}"' for column in columns) + "]"
    data = f"$d[{writes}]" if columns else "$d"
    reads = f"{data}, {labels}" if labels else data
    return Step(
        estimator.partition("(")[0],
        f"$step.transform({data})",
        (("step", f"{estimator}.fit({reads})"),),
        writes,
        estimator=estimator,
        reads=reads,
        returns=None if columns else returns,
    )


AGE_FILLS = (
    by_hand("mean fill", "age", "$c.fillna($fill)", fill="$c.mean()"),
    by_hand("median fill", "age", "$c.fillna($fill)", fill="$c.median()"),
    by_hand("minimum fill", "age", "$c.fillna($fill)", fill="$c.min()"),
    by_hand("where fill", "age", "np.where($c.isna(), $fill, $c)", fill="np.nanmedian($c)"),
    by_hand("dict fill", None, '$d.fillna({"age": $fill})', fill='$d["age"].mean()'),
    by_hand(
        "group fill", "age", '$c.fillna($d.groupby("city")["age"].transform("mean")).fillna(0)'
    ),
    library("SimpleImputer()", ["age"]),
    library('SimpleImputer(strategy="median")', ["age"]),
    stateless(by_hand("constant fill", "age", "$c.fillna(-1)")),
    stateless(library('SimpleImputer(strategy="constant", fill_value=0)', ["age"])),
)
ROOM_FILLS = (
    by_hand("mode fill", "rooms", "$c.fillna($fill)", fill="$c.mode()[0]"),
    by_hand("commonest fill", "rooms", "$c.fillna($fill)", fill="$c.value_counts().idxmax()"),
    library('SimpleImputer(strategy="most_frequent")', ["rooms"]),
    stateless(by_hand("missing flag", "rooms", "$c.isna().astype(int)")),
)
HEIGHT_SCALINGS = (
    by_hand("z-score", "height", "($c - $mean) / $spread", mean="$c.mean()", spread="$c.std()"),
    by_hand("min-max", "height", "($c - $low) / ($high - $low)", low="$c.min()", high="$c.max()"),
    by_hand("over maximum", "height", "$c / $high", high="np.max($c)"),
    by_hand("above minimum", "height", "$c.apply(lambda v: v / $low)", low="$c.min()"),
    by_hand("zscore function", "height", "zscore($c)"),
    library("StandardScaler()", ["height"]),
    library("MinMaxScaler()", ["height"]),
    stateless(by_hand("fixed divisor", "height", "$c / 255")),
)
WEIGHT_SHAPINGS = (
    by_hand(
        "quantile clip",
        "weight",
        "$c.clip($low, $high)",
        low="$c.quantile(0.05)",
        high="$c.quantile(0.95)",
    ),
    by_hand(
        "IQR clip",
        "weight",
        "np.minimum($c, $q3 + 1.5 * ($q3 - $q1))",
        q1="np.percentile($c, 25)",
        q3="np.percentile($c, 75)",
    ),
    by_hand("above mean", "weight", "($c > $mean).astype(int)", mean="$c.mean()"),
    by_hand("qcut", "weight", 'pd.qcut($c, 4, labels=False, duplicates="drop")'),
    library('KBinsDiscretizer(n_bins=4, encode="ordinal", strategy="uniform")', ["weight"]),
    library("QuantileTransformer(n_quantiles=20)", ["weight"]),
    stateless(by_hand("log", "weight", "np.log1p($c)")),
    stateless(by_hand("fixed clip", "weight", "$c.clip(0, 100)")),
    stateless(by_hand("fixed bins", "weight", "pd.cut($c, [0, 50, 70, np.inf], labels=False)")),
    stateless(by_hand("row mean", "weight", '$d[["speed", "power"]].mean(axis=1)')),
)
_CODES = ", ".join(f'"{city}": {code}' for code, city in enumerate(CITIES))
_TARGET_BY_CITY = '$d.groupby("city")["target"]'
CITY_ENCODINGS = (
    by_hand("frequency", "city", "$c.map($table).fillna(0)", table="$c.value_counts()"),
    by_hand("group size", "city", '$d.groupby("city")["speed"].transform("count")'),
    by_hand(
        "group mean",
        "city",
        "$c.map($table).fillna(0)",
        table='$d.groupby("city")["power"].mean().to_dict()',
    ),
    by_hand("target mean", "city", "$c.map($table).fillna(0.5)", table=_TARGET_BY_CITY + ".mean()"),
    by_hand("target transform", "city", _TARGET_BY_CITY + '.transform("mean")'),
    by_hand(
        "smoothed target mean",
        "city",
        "$c.map(($sums + 10 * $prior) / ($sizes + 10)).fillna($prior)",
        sums=_TARGET_BY_CITY + ".sum()",
        sizes=_TARGET_BY_CITY + ".count()",
        prior='$d["target"].mean()',
    ),
    library("TargetEncoder()", ["city"], '$d["target"]'),
    library('OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)', ["city"]),
    listing_categories(by_hand("LabelEncoder", "city", "LabelEncoder().fit_transform($c)")),
    listing_categories(by_hand("category codes", "city", '$c.astype("category").cat.codes')),
    stateless(by_hand("literal mapping", "city", "$c.map({" + _CODES + "}).fillna(-1)")),
)

MATRIX_FILLS = (
    library("SimpleImputer()"),
    library('SimpleImputer(strategy="median")'),
    library("KNNImputer(n_neighbors=3)"),
    by_hand("frame mean fill", None, "$d.fillna($fill)", fill="$d.mean()"),
    stateless(by_hand("frame zero fill", None, "$d.fillna(0)")),
)
MATRIX_SCALINGS = (
    library("StandardScaler()"),
    library("MinMaxScaler()"),
    library("RobustScaler()"),
    library("MaxAbsScaler()"),
    by_hand(
        "matrix z-score",
        None,
        "($d - $mean) / ($spread + 1e-9)",
        mean="$d.mean(axis=0)",
        spread="$d.std(axis=0)",
    ),
    by_hand("matrix over maximum", None, "$d / ($high + 1)", high="np.abs($d).max(axis=0)"),
    by_hand("scale function", None, "scale($d)")._replace(returns="array"),
    stateless(library("Normalizer()")),
    stateless(by_hand("matrix divisor", None, "$d / 100.0")),
)
PROJECTIONS = (
    library("PCA(n_components=2)"),
    library("TruncatedSVD(n_components=2, random_state=0)"),
    stateless(library("PolynomialFeatures(2)")),
)
SELECTIONS = (
    library("SelectKBest(f_classif, k=2)", labels="$y"),
    by_hand(
        "correlation pick", None, "$d[$keep].values", keep="$d.corrwith($y).abs().nlargest(2).index"
    )._replace(returns="array"),
)
VECTORISERS = (
    library("CountVectorizer()", returns="sparse"),
    library("CountVectorizer(max_features=8)", returns="sparse"),
    library("TfidfVectorizer()", returns="sparse"),
    library("TfidfVectorizer(max_features=8)", returns="sparse"),
    stateless(library("HashingVectorizer(n_features=16)", returns="sparse")),
    stateless(library('CountVectorizer(vocabulary=["good", "bad", "slow"])', returns="sparse")),
)

_ONE_HOT = 'OneHotEncoder(handle_unknown="ignore")'
MIXED_FEATURES = (*MEASURES[2:], "city")
MIXED_ENCODINGS = (
    library(
        f'ColumnTransformer([("num", StandardScaler(), ["speed"]), ("cat", {_ONE_HOT}, ["city"])])',
        returns="sparse",
    ),
    library(
        f'make_column_transformer(({_ONE_HOT}, ["city"]), remainder="passthrough")',
        returns="sparse",
    ),
    listing_categories(by_hand("get_dummies", None, "pd.get_dummies($d, dtype=float)")),
    listing_categories(
        by_hand(
            "reindexed dummies",
            None,
            "pd.get_dummies($d, dtype=float).reindex(columns=$layout, fill_value=0)",
            layout="pd.get_dummies($d).columns",
        )
    ),
)
ONE_HOTS = (
    library(_ONE_HOT, returns="sparse"),
    stateless(library(_ONE_HOT[:-1] + ', categories=[["Lima", "Oslo"]])', returns="sparse")),
)
RESAMPLERS = ("SMOTE(random_state=0)", "RandomOverSampler(random_state=0)")
