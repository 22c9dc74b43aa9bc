"""What a name hints at. Names are a fallback for where the dataflow does not tell."""

import re
from functools import lru_cache

from leaklint.domain.rows import Role

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_AFFIXES = ("", "x", "y", "df", "data", "set", "s", "ing", "ds", "dataset", "ingset", "ingdata")
_HELD_OUT = ("test", "val", "valid", "validation", "validate", "holdout", "heldout", "tst")
_LABEL_WORDS = frozenset({"y", "ys", "label", "labels", "target", "targets", "lbl", "outcome"})
_ROW_WORDS = frozenset(
    {"idx", "idxs", "ix", "ind", "inds", "index", "indexes", "indices", "mask", "msk", "rows"}
    | {"perm", "permutation", "order"}
)


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name))


def _spells(word: str, stems: tuple[str, ...]) -> bool:
    for stem in stems:
        before, found, after = word.partition(stem)
        if found and before in _AFFIXES and after in _AFFIXES and word not in ("vals", "sval"):
            return True
    return False


@lru_cache(maxsize=4096)
def role_of(name: str) -> Role | None:
    """Which side of a split a name speaks of, if it speaks of just one."""
    words = words_of(name)
    train = any(_spells(word, ("train", "trn", "trainval")) for word in words)
    held_out = [word for word in words if _spells(word, _HELD_OUT)]
    if train:
        # `train_val` is what a model is refitted on; `train_test` is neither side.
        return None if any("test" in word for word in held_out) else "train"
    if held_out:
        return "test"
    if len(words) == 2 and ("x" in words or "y" in words):
        return "train" if "tr" in words else "test" if {"te", "va", "dev"} & {*words} else None
    return None


def role_of_file(path: str) -> Role | None:
    """The file's own name counts before its folder's."""
    for part in reversed(re.split(r"[/\\]", path)[-2:]):
        if role := role_of(part):
            return role
    return None


@lru_cache(maxsize=4096)
def names_labels(name: str) -> bool:
    words = words_of(name)
    if "x" in words or "features" in words:
        return False
    return any(
        word in _LABEL_WORDS or (word.strip("y") != word and role_of(word) is not None)
        for word in words
    )


def names_rows(name: str) -> bool:
    """Whether a subscript of this name picks rows, not columns."""
    words = words_of(name)
    if any(word.startswith(("col", "feat", "var")) for word in words):
        return False
    return bool(_ROW_WORDS.intersection(words)) or role_of(name) is not None


def names_several(name: str) -> bool:
    words = words_of(name)
    return any(word.endswith("s") or word == "list" for word in words)
