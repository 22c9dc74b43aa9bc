"""Text as a bag of words."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted

from leaklint.reference._base import Array, Table
from leaklint.reference._documents import TWO_OR_MORE_WORD_CHARACTERS, Vectorizer


class CountVectorizer(Vectorizer):
    """Learns a vocabulary, and counts its terms in each document, as a sparse matrix.

    A term is a run of tokens whose length is in `ngram_range`, once `stop_words` (a collection, or
    "english") are gone. It is kept if it occurs in `min_df` to `max_df` documents, each a count or
    a share. `max_features` then keeps the most used, with ties in alphabetical order. Other terms
    are left out, or counted together in a last column if `count_unknown` is set. A given
    `vocabulary` is used as it is, and nothing is learned.
    """

    def __init__(
        self,
        *,
        lowercase: bool = True,
        token_pattern: str = TWO_OR_MORE_WORD_CHARACTERS,
        stop_words: str | Collection[str] | None = None,
        ngram_range: tuple[int, int] = (1, 1),
        min_df: float = 1,
        max_df: float = 1.0,
        max_features: int | None = None,
        vocabulary: Mapping[str, int] | Collection[str] | None = None,
        count_unknown: bool = False,
    ) -> None:
        self.lowercase = lowercase
        self.token_pattern = token_pattern
        self.stop_words = stop_words
        self.ngram_range = ngram_range
        self.min_df = min_df
        self.max_df = max_df
        self.max_features = max_features
        self.vocabulary = vocabulary
        self.count_unknown = count_unknown

    def fit(self, X: Iterable[str], y: Any = None) -> Self:
        terms = self._learn_terms(X) if self.vocabulary is None else _in_order(self.vocabulary)
        if not terms:
            raise ValueError("Empty vocabulary: the documents hold only stop words, or no words")
        self.vocabulary_ = {term: column for column, term in enumerate(terms)}
        return self

    def transform(self, X: Iterable[str]) -> Table:
        if self.vocabulary is not None and not hasattr(self, "vocabulary_"):
            self.fit([])  # there is nothing to learn
        check_is_fitted(self)
        column_of, unknown = self.vocabulary_.get, len(self.vocabulary_)
        columns: list[int] = []
        row_starts = [0]
        for terms in self._terms(X):
            columns += [column_of(term, unknown) for term in terms]
            row_starts.append(len(columns))
        counts = sparse.csr_matrix(
            (np.ones(len(columns), dtype=np.int64), columns, row_starts),
            shape=(len(row_starts) - 1, unknown + 1),
        )
        counts.sum_duplicates()
        return counts if self.count_unknown else counts[:, :unknown]

    def _learn_terms(self, X: Iterable[str]) -> list[str]:
        if self.max_features is not None:
            check_scalar(self.max_features, "max_features", Integral, min_val=1)
        uses: Counter[str] = Counter()
        documents_with: Counter[str] = Counter()
        documents = 0
        for terms in self._terms(X):
            documents += 1
            documents_with.update(set(terms))
            if self.max_features is not None:
                uses.update(terms)
        least = _document_count("min_df", self.min_df, documents)
        most = _document_count("max_df", self.max_df, documents)
        kept = sorted(term for term, count in documents_with.items() if least <= count <= most)
        if documents_with and not kept:
            raise ValueError("Empty vocabulary: no term lies between min_df and max_df")
        return sorted(sorted(kept, key=uses.__getitem__, reverse=True)[: self.max_features])

    def _terms(self, X: Iterable[str]) -> Iterator[list[str]]:
        shortest, longest = self.ngram_range
        if not 1 <= shortest <= longest:
            raise ValueError(f"ngram_range must be (low, high) from 1 up; got {self.ngram_range}")
        stop_words = self._stop_words()
        for tokens in self._tokens(X):
            words = [token for token in tokens if token not in stop_words] if stop_words else tokens
            if longest == 1:
                yield words
            else:
                yield [
                    " ".join(words[start : start + length])
                    for length in range(shortest, longest + 1)
                    for start in range(len(words) - length + 1)
                ]

    def _stop_words(self) -> frozenset[str]:
        if not isinstance(self.stop_words, str):
            return frozenset(() if self.stop_words is None else self.stop_words)
        if self.stop_words != "english":
            raise ValueError(f'stop_words must be "english" or a list; got {self.stop_words!r}')
        return frozenset(ENGLISH_STOP_WORDS)

    def _output_names(self, names: Array) -> Any:
        return [*self.vocabulary_, "<unknown>"] if self.count_unknown else [*self.vocabulary_]


def _document_count(name: str, limit: float, documents: int) -> float:
    is_count = isinstance(limit, Integral)
    check_scalar(limit, name, Real, min_val=0, max_val=None if is_count else 1)
    return limit if is_count else limit * documents


def _in_order(vocabulary: Mapping[str, int] | Collection[str]) -> list[str]:
    if isinstance(vocabulary, Mapping):
        if sorted(vocabulary.values()) != list(range(len(vocabulary))):
            raise ValueError("vocabulary must number its terms from 0, with no gap or repeat")
        return sorted(vocabulary, key=vocabulary.__getitem__)
    if len(vocabulary) == 0 or len(set(vocabulary)) < len(vocabulary):
        raise ValueError("vocabulary must not be empty, or repeat a term")
    return sorted(vocabulary) if isinstance(vocabulary, set | frozenset) else list(vocabulary)
