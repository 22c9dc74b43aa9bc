"""Marks travel with columns as steps do, one bit each, but learn nothing."""

from enum import Enum

from leaklint.domain.site import Site


class MarkKind(Enum):
    __hash__ = object.__hash__

    PREDICTION = "a model's output"
    UNSEEN = "whatever code out of sight does"
    RESCALED = "a fixed change of scale"
    REWORKED = "a known computation that learns nothing, such as a filter"
    LENGTH = "the length of each row's own text or list"
    WORDS = "text cut into words"
    LISTED = "categories that the code lists"
    CATEGORICAL = "a type that holds its categories"
    AUGMENTED = "a varied copy of a row"
    REREAD = "a further reading of a file"
    BLANKED = "a column whose values were taken out of some rows"
    MOVED = "a date or a period, moved on or back by some steps"
    HIDDEN = "values that one side of a split has lost, or was never given"
    RESIDUAL = "predictions set against true values, row by row"
    THINNED = "a call that drops some rows, as `dropna` does"
    RENUMBERED = "a draw whose rows have lost their labels"
    EXAMPLES = "the one data set object that these rows are served by"
    HELD_OUT = "rows that are handed on, or named, as held-out"
    TYPED = "numbers typed into the code, too large to have been scaled"


class Mark:
    __slots__ = ("bit", "kind", "site")

    def __init__(self, bit: int, kind: MarkKind, site: Site) -> None:
        self.bit = bit
        self.kind = kind
        self.site = site
