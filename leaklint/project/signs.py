"""Words that show what code may do. They are those of `Mentions`: an attribute has its dot."""

import re
from collections.abc import Callable
from functools import lru_cache

Sign = Callable[[str], bool]
STORING = ("to_csv", "to_parquet", "to_pickle", "to_feather", "write_csv", "save", "dump")
_READERS = r"\.?(?:read_(?:csv|parquet|sql|excel|table|feather|json|hdf)|scan_|loadtxt|genfromtxt)"
_ASKING = (".predict", ".backward", ".score", ".evaluate", ".decision_function")
_TRAINING_ROWS = r"(?<![ns]s)(?<!res)[Tt]rain|TRAIN(?!T)|(?<![a-z])trn|[xXyY]_tr$|tr_[xXyY]$"
_SPLITS = (
    r"cross_val_|cross_validate|ning_curve|tion_curve|permutation_test"
    r"|KFold|ShuffleSplit|SeriesSplit|Leave\w+Out|random_split"
    r"|^\.(?:forecast|backtest|historical_forecasts|randomSplit|split_after|split_before)$"
)
_FITS = r"^\.?(?:partial_)?fit(?:_|$)|^\.backward$"
_EXPERIMENT = (
    rf"{_FITS}|{_SPLITS}|{_TRAINING_ROWS}"
    r"|^\.(?:predict|cv$)|[Cc]olumn_?[Tt]ransformer|find_pipelines"
)
_DIVISION = rf"{_SPLITS}|{_TRAINING_ROWS}|test_split|^\.cv$"
_STATISTICS = (
    r"^\.?(?:nan|reduce_)?(?:mean|median|mode|std|var|quantile|percentile|average|iqr)$"
    r"|^\.(?:nan|a)?(?:min|max)$"
)
_STEPS = (
    rf"{_SPLITS}|test_split|^\.?(?:partial_)?fit(?:_transform|_resample|_predict|_on_texts)?$"
    r"|^\.?(?:\w+_)?scale$|^\.?(?:zscore|normalize|winsorize|boxcox)$"
    r"|^\.(?:adapt|groupby|group_by|value_counts|corr|corrwith|rank|factorize|codes|sample)$"
    r"|^\.?(?:get_dummies|qcut|cut|resample|shuffle|concat|concatenate|vstack|fillna|interpolate)$"
    r"|^\.(?:shift|diff|pct_change|rolling|ewm|expanding|bfill|backfill|roll|cumsum)$"
    r"|(?:Scaler|Encoder|Imputer|Vectorizer|Sampler|Discretizer|Pipeline|PCA|SVD)$|SMOTE|Select[KFP]"
    r"|filtfilt$|(?:savgol|gaussian|median|uniform)_filter|decompose$|^\.?(?:i?r?fft|[ds]wt|wavedec)$"
)


@lru_cache(maxsize=50_000)
def of_an_experiment(word: str) -> bool:
    return re.search(_EXPERIMENT, word) is not None


@lru_cache(maxsize=50_000)
def of_a_split(word: str) -> bool:
    return "\n" not in word and re.search(_DIVISION, word) is not None


@lru_cache(maxsize=50_000)
def of_an_evaluation(word: str) -> bool:
    return word.startswith(".predict_") or word in _ASKING or of_a_split(word)


@lru_cache(maxsize=50_000)
def of_learning(word: str) -> bool:
    return of_a_step(word) or re.search(_STATISTICS, word) is not None


@lru_cache(maxsize=50_000)
def of_a_step(word: str) -> bool:
    """Learning that is more than a bare statistic."""
    return re.search(_STEPS, word) is not None


@lru_cache(maxsize=50_000)
def of_a_fit(word: str) -> bool:
    return re.search(rf"{_SPLITS}|^\.(?:(?:partial_)?fit(?:_predict)?|backward)$", word) is not None


@lru_cache(maxsize=50_000)
def of_loading(word: str) -> bool:
    return re.match(_READERS, word) is not None


def of_storing(word: str) -> bool:
    """A table or a model, which the same program may read back. Or a seed."""
    return word.lstrip(".") in STORING or word.endswith("seed")


def of_a_write(word: str) -> bool:
    """Or of a seed, which decides whether two splits are the same."""
    return word.startswith((".to_", ".write_", ".save", ".dump")) or word.endswith("seed")
