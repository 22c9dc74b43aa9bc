"""What a subscript or a column is for, going by its name."""

from collections.abc import Hashable, Iterable

from leaklint.domain.symbols import Value
from leaklint.flow.guesses.names import names_rows, names_several, words_of
from leaklint.flow.values import Unknown


def seems_to_pick_rows(key: Value) -> bool:
    """`X[train_idx]`, as against `X[feature_cols]`."""
    return isinstance(key, Unknown) and names_rows(key.name)


def seems_one_column(key: Unknown) -> bool:
    """`df[col]`, as against `df[cols]`."""
    return not names_several(key.name or "columns")


def numbers_folds(columns: Iterable[Hashable]) -> bool:
    """`df[df.kfold == 0]`."""
    return any(
        "fold" in word for name in columns if isinstance(name, str) for word in words_of(name)
    )


def seem_identifiers(columns: Iterable[Hashable]) -> bool:
    """`match_id`, of which two files are unlikely to share any values."""
    return any(isinstance(name, str) and words_of(name)[-1:] == ("id",) for name in columns)
