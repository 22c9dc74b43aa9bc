"""Text as a sequence of token ids."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted

from leaklint.reference._base import Array, Table, check_option
from leaklint.reference._codes import UNKNOWN, indicators
from leaklint.reference._documents import TWO_OR_MORE_WORD_CHARACTERS, Vectorizer

_PADDING_ID, _UNKNOWN_ID = 0, 1
_RESERVED = ("<padding>", "<unknown>")


class TokenIdVectorizer(Vectorizer):
    """Numbers the tokens: 0 is padding, 1 is unknown, and the rest follow by frequency.

    Ties go by first appearance. `max_tokens` caps the number of ids, the first two included. Each
    document is padded or cut at its end to `length` tokens, by default the longest in training.
    `output` is one of:

    - "ids": a column for each position.
    - "one_hot": a sparse block for each position, with a column for each id.
    - "multi_hot": a sparse column for each id, set if the document has it. Only a stated `length`
      cuts the document.
    - "embedding": a block for each position, holding the id's row of `embeddings_`. The rows come
      from `embeddings`, a mapping of token to vector, or are random with `embedding_width` values.

    Padding is all zeros in every form, and so is a token that `embeddings` lacks.
    """

    def __init__(
        self,
        *,
        max_tokens: int | None = None,
        length: int | None = None,
        output: str = "ids",
        embeddings: Mapping[str, Any] | None = None,
        embedding_width: int = 8,
        lowercase: bool = True,
        token_pattern: str = TWO_OR_MORE_WORD_CHARACTERS,
        random_state: Any = None,
    ) -> None:
        self.max_tokens = max_tokens
        self.length = length
        self.output = output
        self.embeddings = embeddings
        self.embedding_width = embedding_width
        self.lowercase = lowercase
        self.token_pattern = token_pattern
        self.random_state = random_state

    def fit(self, X: Iterable[str], y: Any = None) -> Self:
        check_option("output", self.output, ("ids", "one_hot", "multi_hot", "embedding"))
        for name, least in (("max_tokens", len(_RESERVED) + 1), ("length", 1)):
            if getattr(self, name) is not None:
                check_scalar(getattr(self, name), name, Integral, min_val=least)
        documents = list(self._tokens(X))
        # `most_common` keeps equal counts in the order that they were first met.
        uses = Counter(chain.from_iterable(documents)).most_common()
        ranked = [token for token, _ in uses if token not in _RESERVED]
        if not ranked:
            raise ValueError("Empty vocabulary: the documents hold no words")
        tokens = [*_RESERVED, *ranked][: self.max_tokens]
        self.vocabulary_ = {token: number for number, token in enumerate(tokens)}
        self.length_ = self.length or max(map(len, documents))
        if self.output == "embedding":
            self.embeddings_ = self._embedding_table()
        return self

    def transform(self, X: Iterable[str]) -> Table:
        check_is_fitted(self)
        limit = self.length if self.output == "multi_hot" else self.length_
        documents = [tokens[:limit] for tokens in self._tokens(X)]
        sizes = np.array([len(tokens) for tokens in documents])
        found = [self.vocabulary_.get(token, _UNKNOWN_ID) for token in chain(*documents)]
        width = len(self.vocabulary_)
        if self.output == "multi_hot":
            cells = (np.ones(len(found)), found, np.append(0, sizes.cumsum()))
            counts = sparse.csr_matrix(cells, shape=(len(sizes), width))
            counts.sum_duplicates()
            return counts.sign()
        ids = np.full((len(sizes), self.length_), _PADDING_ID)
        ids[np.arange(self.length_) < sizes[:, np.newaxis]] = found
        if self.output == "one_hot":
            codes = np.where(ids == _PADDING_ID, UNKNOWN, ids)
            return indicators(list(codes.T), [width] * self.length_)
        return ids if self.output == "ids" else self.embeddings_[ids].reshape(len(ids), -1)

    def _embedding_table(self) -> Array:
        if self.embeddings is None:
            check_scalar(self.embedding_width, "embedding_width", Integral, min_val=1)
            shape = (len(self.vocabulary_), self.embedding_width)
            table = np.asarray(check_random_state(self.random_state).normal(size=shape))
        else:
            shapes = {np.shape(vector) for vector in self.embeddings.values()}
            if [len(shape) for shape in shapes] != [1]:
                raise ValueError("embeddings must map tokens to vectors of one length")
            zeros = np.zeros(shapes.pop())
            table = np.array([self.embeddings.get(token, zeros) for token in self.vocabulary_])
        table[_PADDING_ID] = 0
        return table

    def _output_names(self, names: Array) -> Any:
        if self.output == "multi_hot":
            return list(self.vocabulary_)
        positions = [f"token{position}" for position in range(self.length_)]
        if self.output == "ids":
            return positions
        parts = self.vocabulary_ if self.output == "one_hot" else range(self.embeddings_.shape[1])
        return [f"{position}_{part}" for position in positions for part in parts]
