"""What a result depends on."""

from typing import Literal, NamedTuple

Question = Literal["kind", "real", "content", "entries", "writers", "settings"]


class Fact(NamedTuple):
    """Something that was asked about an absolute path. A look-up that fails has the answer ""."""

    question: Question
    path: str
    answer: str
