"""What is a time, or makes windows, going by its name."""

import ast
import re
from collections.abc import Hashable, Mapping

from leaklint.domain.symbols import Value
from leaklint.flow.guesses.names import words_of
from leaklint.flow.text import hint_of

_TIMES = frozenset(
    """date dates time datetime timestamp stamp day hour week month year period ds dt ts
    season cycle""".split()  # noqa: SIM905
)
_CONVERSIONS = frozenset({"timestamp", "datetime", "strptime", "fromisoformat", "parse", "epoch"})
_WINDOWS = frozenset({"window", "win", "segment", "frame"})
_SIGNALS = frozenset({"signal", "sig", "wave", "audio", "vibration", "recording", "segments"})
_STRIDES = frozenset({"step", "stride", "hop", "shift"})
_WIDTHS = frozenset({"length", "len", "size", "width"})


def seems_a_time(key: Value) -> bool:
    """`df.sort_values("day")`."""
    return not _TIMES.isdisjoint(words_of(hint_of(key)))


def seems_a_date(key: Hashable) -> bool:
    """One point in time, where a month or an hour comes round again."""
    words = words_of(key) if isinstance(key, str) else ()
    return words[-1:] in (("date",), ("datetime",), ("timestamp",)) and "birth" not in words


def seem_to_ask_for_overlap(arguments: Mapping[str, Value]) -> bool:
    """`load(window_length=4096, window_step=64)`: a step that is shorter than the window."""
    widths, strides = [], []
    for name, value in arguments.items():
        if type(value) is int:
            words = set(words_of(name))
            if words & _STRIDES:
                strides.append(value)
            elif words & _WINDOWS and words <= _WINDOWS | _WIDTHS:
                widths.append(value)
    return len(widths) == len(strides) == 1 and 0 < strides[0] < widths[0]


def seems_a_column_name(key: Value) -> bool:
    """`df[target]` and `df[price_col]`, as against `splits[fold]`."""
    return not {"target", "label", "col", "column"}.isdisjoint(words_of(hint_of(key)))


def _words_in(code: ast.AST) -> set[str]:
    names = (getattr(node, "id", "") or getattr(node, "attr", "") for node in ast.walk(code))
    return {word for name in names for word in words_of(name)}


def seems_a_batch(subscript: ast.AST) -> bool:
    """`X[start : start + batch_size]`."""
    return not {"batch", "bs"}.isdisjoint(_words_in(subscript))


def seems_a_piece_of_signal(statement: ast.AST) -> bool:
    """`segments.append(wave[start : start + 1024])`, as against a batch of texts."""
    return not (_WINDOWS | _SIGNALS).isdisjoint(_words_in(statement))


def date_converted_by(function: str, arguments: list[Value]) -> str | None:
    """`to_timestamp("2024-01-01")` sorts as its text does, where `next_day(...)` does not."""
    first = arguments[0] if arguments and all(type(it) is str for it in arguments) else None
    if isinstance(first, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", first):
        converts = not _CONVERSIONS.isdisjoint(words_of(function.rpartition(".")[2]))
        return first if converts else None
    return None
