"""Library calls that the analysis has no model of, and needs none: they cannot learn from rows."""

import sys

# Each of these works on one text, image or number at a time.
_PER_VALUE = (
    *("PIL", "bs4", "contractions", "cv2", "dateutil", "emoji", "regex", "spacy", "unidecode"),
    *("nltk.stem", "nltk.tokenize", "nltk.corpus", "nltk.PorterStemmer", "nltk.WordNetLemmatizer"),
    *("nltk.SnowballStemmer", "nltk.pos_tag", "skimage.io", "skimage.color", "skimage.transform"),
    *("torchvision.transforms", "librosa"),
)
_CAN_LEARN = frozenset({"statistics", "collections", "pickle", "functools", "itertools", "heapq"})
_SUPPLIERS = (
    *("datasets", "h5py", "openml", "pandas_datareader", "scipy.io", "tensorflow_datasets"),
    *("torchvision.datasets", "ucimlrepo", "wfdb", "yfinance", "cv2.imread", "PIL.Image.open"),
    *(
        "librosa.load",
        "numpy.random",
        "numpy.arange",
        "numpy.fromfile",
        "numpy.linspace",
        "pandas.date_range",
    ),
    *("statsmodels.datasets", "statsmodels.api.datasets", "sklearn.datasets", "csv", "sqlite3"),
)
_KERAS_READERS = ("load_data", "flow_from_directory", "image_dataset_from_directory")


def _is_below(qualified: str, prefixes: tuple[str, ...]) -> bool:
    return any(f"{qualified}.".startswith(f"{prefix}.") for prefix in prefixes)


def only_supplies_rows(qualified: str) -> bool:
    """It reads or makes up data, as `read_csv` does."""
    parts = qualified.split(".")
    return _is_below(qualified, _SUPPLIERS) or ("keras" in parts and parts[-1] in _KERAS_READERS)


def learns_nothing(qualified: str) -> bool:
    package, *rest = qualified.split(".")
    if package == "transformers":
        # A tokenizer that is loaded is called on texts, and never trained on them.
        return len(rest) in (2, 3) and "Tokenizer" in rest[0] and "train" not in rest[-1][:5]
    if "keras" in (package, *rest):
        return rest[-1:] in (["one_hot"], ["load_img"], ["img_to_array"]) or only_supplies_rows(
            qualified
        )
    is_standard = package in sys.stdlib_module_names and package not in _CAN_LEARN
    return is_standard or _is_below(qualified, _PER_VALUE) or only_supplies_rows(qualified)
