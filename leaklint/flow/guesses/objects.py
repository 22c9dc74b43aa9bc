"""What an object of no known class is, going by its name."""

from leaklint.domain.steps import Kind
from leaklint.flow.guesses.names import words_of
from leaklint.flow.values import Unknown

FITTING_METHODS = frozenset({"fit", "fit_transform", "partial_fit"})
_KIND_BY_WORD: dict[str, Kind] = {
    **dict.fromkeys(("scaler", "standardizer", "standardiser"), Kind.SCALE),
    **dict.fromkeys(("imputer",), Kind.IMPUTE),
    **dict.fromkeys(("pca", "svd"), Kind.PROJECT),
    **dict.fromkeys(("vectorizer", "vectoriser", "vect", "tfidf"), Kind.VOCABULARY),
    **dict.fromkeys(("discretizer", "discretiser", "binner"), Kind.BINS),
    **dict.fromkeys(("smote", "oversampler"), Kind.RESAMPLE),
}
# Any other unknown class may learn nothing, as a design matrix or a date parser does.
_LEARNING_STEMS = ("imput", "select", "reduc", "decompos", "manifold", "embed", "whiten", "umap")
_STATELESS_WORDS = frozenset(
    """hashing hasher cleaner clean extractor dropper drop log function poly polynomial normalizer
    normaliser binarizer tokenizer stemmer lemmatizer column columns identity""".split()  # noqa: SIM905
)


def kind_by_name(qualified: str) -> Kind | None:
    """For an object that is fitted and then transforms, but whose class is in no table."""
    words = words_of(qualified.rpartition(".")[2])
    if _STATELESS_WORDS.intersection(words):
        return None
    if "encoder" in words:
        return Kind.TARGET if "target" in words else Kind.CODES
    kind = next((_KIND_BY_WORD[word] for word in words if word in _KIND_BY_WORD), None)
    learns = "." in qualified and any(stem in qualified.lower() for stem in _LEARNING_STEMS)
    return kind or (Kind.OTHER if learns else None)


def seems_a_splitter(value: Unknown) -> bool:
    words = {*words_of(value.name), *words_of(value.maker.rpartition(".")[2])}
    return not words.isdisjoint({"cv", "kf", "skf", "fold", "folds", "kfold"})


def seems_a_network(value: Unknown) -> bool:
    return not {"model", "net", "network"}.isdisjoint(words_of(value.name))
