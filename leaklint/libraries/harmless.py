"""What is known of library calls that the analysis has no model of."""

import sys

# They show, log or store what they are given.
_VIEWERS = frozenset(
    """matplotlib seaborn plotly pylab bokeh altair missingno mplfinance folium wordcloud graphviz
    pydot pydotplus dtreeviz yellowbrick scikitplot shap lime eli5 pdpbox pandas_profiling
    ydata_profiling sweetviz IPython ipywidgets streamlit gradio dash tabulate prettytable rich tqdm
    termcolor mlflow wandb neptune comet_ml clearml dvclive tensorboard tensorboardX torchinfo
    torchsummary loguru logging warnings pprint joblib pickle dill cloudpickle yaml onnx skl2onnx
    boto3 bentoml evidently""".split()  # noqa: SIM905
)
# They may learn, but it shows in what they return: they keep and change none of their arguments.
_COMPUTING = frozenset(
    """numpy pandas polars scipy sklearn sklearnex imblearn statsmodels patsy pingouin xgboost
    lightgbm catboost ngboost cuml cudf cupy dask dask_ml modin jax torch torchvision torchaudio
    torchmetrics torchtext lightning pytorch_lightning tensorflow keras tf_keras keras_preprocessing
    scikeras skorch timm transformers datasets evaluate tokenizers trl setfit sentence_transformers
    pyspark mlxtend category_encoders feature_engine smote_variants skopt optuna hyperopt bayes_opt
    iterstrat sktime tslearn pmdarima prophet fbprophet neuralprophet
    darts statsforecast mlforecast
    neuralforecast utilsforecast pywt PyEMD ta talib pandas_ta nltk gensim textblob jieba skimage
    umap pyod boruta numba albumentations imutils leaklint kedro airflow metaflow click hydra
    typer""".split()  # noqa: SIM905
)
# Each of these works on one text, image or number at a time.
_PER_VALUE = (
    *("PIL", "bs4", "contractions", "cv2", "dateutil", "emoji", "regex", "spacy", "unidecode"),
    *("nltk.stem", "nltk.tokenize", "nltk.corpus", "nltk.PorterStemmer", "nltk.WordNetLemmatizer"),
    *("nltk.SnowballStemmer", "nltk.pos_tag", "skimage.io", "skimage.color", "skimage.transform"),
    *("torchvision.transforms", "librosa", "imutils", "holidays", "textblob", "vaderSentiment"),
    *("packaging", "dotenv", "psutil", "pytz", "google.colab", "watermark"),
    *("pandas.api.types", "scipy.special", "numpy.vectorize"),
)
_CAN_LEARN = (
    *("statistics", "collections", "pickle", "functools", "itertools", "heapq", "operator"),
    *("random.choices", "math.fsum", "math.prod", "builtins.exec", "builtins.eval"),
    *("cv2.normalize", "cv2.kmeans", "cv2.PCACompute", "cv2.PCAProject"),
    *("librosa.util.normalize", "librosa.decompose"),
)
_RUN_OTHER_CODE = (
    *("threading", "multiprocessing", "concurrent", "asyncio", "runpy", "importlib"),
    *("builtins.exec", "builtins.eval"),
)
_SUPPLIERS = tuple(
    """datasets h5py openml pandas_datareader scipy.io tensorflow_datasets ucimlrepo wfdb yfinance
    cv2.imread PIL.Image.open librosa.load numpy.random numpy.arange numpy.fromfile numpy.linspace
    pandas.date_range pandas.ExcelFile csv json.load json.loads io.open sqlite3 sqlalchemy psycopg2
    pymysql pymongo google.cloud.bigquery requests kagglehub quandl ccxt alpha_vantage hopsworks
    nltk.corpus pandas.json_normalize shelve""".split()  # noqa: SIM905
)
_MODEL_ZOOS = (
    *("keras.applications", "tensorflow.keras.applications", "torchvision.models", "timm"),
    *("sentence_transformers", "tensorflow_hub"),
)
# Of axes, loggers and writers, and those that only ask a model something.
_LOOKING_METHODS = (
    *("plot", "scatter", "hist", "bar", "text", "annotate", "imshow", "contour", "fill_between"),
    *("set_x", "set_y", "set_title", "legend", "axhline", "axvline", "add_trace", "add_scalar"),
    *("info", "debug", "warning", "write"),
)
_ASKING_METHODS = ("get_", "calc_", "plot_", "eval_", "staged_", "cost_complexity_")
PER_VALUE_METHODS = frozenset(
    """isocalendar day_name month_name tz_localize tz_convert to_period to_timestamp strftime
    total_seconds stem lemmatize polarity_scores inverse_transform""".split()  # noqa: SIM905
)
_KERAS_PER_VALUE = ("one_hot", "load_img", "img_to_array", "preprocess_input")
_KERAS_READERS = ("load_data", "flow_from_directory", "image_dataset_from_directory")


def _is_below(qualified: str, prefixes: tuple[str, ...]) -> bool:
    return qualified.startswith(prefixes) and any(
        f"{qualified}.".startswith(f"{prefix}.") for prefix in prefixes
    )


def only_supplies_rows(qualified: str) -> bool:
    """It reads or makes up data, as `read_csv` does."""
    parts = qualified.split(".")
    return (
        _is_below(qualified, _SUPPLIERS)
        or qualified.startswith("pandas.read_")
        or (parts[0] in _COMPUTING and "datasets" in parts[1:-1])
        or ("keras" in parts and parts[-1] in _KERAS_READERS)
    )


def is_pretrained(qualified: str) -> bool:
    """A network that comes with public weights, which the user's rows had no part in."""
    return _is_below(qualified, _MODEL_ZOOS)


def only_shows(qualified: str) -> bool:
    return qualified.partition(".")[0] in _VIEWERS


def is_a_way_to_show(method: str) -> bool:
    """Of an object that was not traced, where the result is thrown away: `ax.scatter(x, y)`."""
    return method.startswith(_LOOKING_METHODS)


def is_a_way_to_ask(method: str) -> bool:
    """Of a library's model: `tree.cost_complexity_pruning_path(X, y)`."""
    return method.startswith(_ASKING_METHODS)


def may_work_in_place(qualified: str) -> bool:
    return qualified.partition(".")[0] in ("numpy", "torch", "cupy")


def is_familiar(qualified: str) -> bool:
    """What it does to rows shows in its result, where a stranger may keep or change them."""
    package = qualified.partition(".")[0]
    if package in sys.stdlib_module_names:
        return not _is_below(qualified, _RUN_OTHER_CODE)
    return package in _COMPUTING or package in _VIEWERS or learns_nothing(qualified)


def learns_nothing(qualified: str) -> bool:
    package, *rest = qualified.split(".")
    if _is_below(qualified, _CAN_LEARN + _RUN_OTHER_CODE):
        return False
    if package == "transformers":
        # A tokenizer that is loaded is called on texts, and never trained on them.
        return len(rest) in (2, 3) and "Tokenizer" in rest[0] and "train" not in rest[-1][:5]
    if "keras" in (package, *rest) and rest[-1:] and rest[-1] in _KERAS_PER_VALUE:
        return True
    is_standard = package in sys.stdlib_module_names
    return is_standard or _is_below(qualified, _PER_VALUE) or only_supplies_rows(qualified)
