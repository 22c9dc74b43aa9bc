"""A column of text, and its tokens."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from sklearn.utils import Tags

from leaklint.reference._base import Table, Transformer

TWO_OR_MORE_WORD_CHARACTERS = r"(?u)\b\w\w+\b"


class Vectorizer(Transformer):
    lowercase: bool
    token_pattern: str

    def fit_transform(self, X: Iterable[str], y: Any = None) -> Table:
        documents = list_documents(X)  # an iterator can be read only once
        return self.fit(documents).transform(documents)

    def _tokens(self, X: Iterable[str]) -> Iterator[list[str]]:
        pattern = re.compile(self.token_pattern)
        if pattern.groups > 1:
            raise ValueError("token_pattern may have one capturing group at most")
        documents = list_documents(X)
        return map(pattern.findall, map(str.lower, documents) if self.lowercase else documents)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.string = True
        return tags


def list_documents(X: Any) -> list[str]:
    if isinstance(X, str):
        raise ValueError("Expected a collection of documents, but got a single string")
    if getattr(X, "ndim", 1) != 1:
        # Iterating over a data frame would yield its column names, and pass them off as the text.
        raise ValueError('Expected one column of text, not a table: use "col", not ["col"]')
    documents = list(X)
    if not documents:
        raise ValueError("Found 0 documents, while a minimum of 1 is required")
    for position, document in enumerate(documents):
        if not isinstance(document, str):
            raise ValueError(f"Document {position} is {document!r}, not text; fill gaps with ''")
    return documents
