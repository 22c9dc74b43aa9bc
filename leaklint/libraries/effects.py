"""What a table's method or a library's function does to the rows. Analysis and fixes both read it.

A call that is not listed may do anything.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

from leaklint.libraries.handlers import named

ABSENT, UNKNOWN = object(), object()
"""An argument that is not given, and one whose value cannot be told."""
Arguments = Callable[[int | None, str], object]
"""The value of an argument, by its position and its name."""


class Switch(NamedTuple):
    """An argument that gives a call another effect."""

    name: str
    position: int | None
    """None for a keyword-only argument. A method's own table is not counted."""
    changes: dict[str, bool]
    values: tuple[object, ...] = ()
    """The values that switch. With none, any value does but None and False."""


class Effect(NamedTuple):
    keeps_rows: bool = True
    """No row is dropped, repeated or merged."""
    keeps_order: bool = True
    keeps_index: bool = True
    is_row_wise: bool = True
    """Each row of the result owes nothing to the table's other rows."""
    mutates: bool = False
    returns: Literal["same", "frame", "series", "array", "list", "sparse", "other"] = "same"
    is_plain: bool = False
    """It learns nothing and takes in no other table, so the analysis needs no handler for it."""
    switches: tuple[Switch, ...] = ()

    @property
    def keeps_positions(self) -> bool:
        return self.keeps_rows and self.keeps_order

    def given(self, arguments: Arguments) -> "Effect":
        """The effect of one call. An unknown argument counts only for the worse."""
        effect = self
        for switch in (*self.switches, _IN_PLACE):
            value = arguments(switch.position, switch.name)
            if value is UNKNOWN and switch.values:
                changes = {k: v for k, v in switch.changes.items() if v == (k == "mutates")}
            elif switch.values:
                changes = switch.changes if value in switch.values else {}
            else:
                changes = {} if value is ABSENT or value in (None, False) else switch.changes
            effect = effect._replace(**changes)  # type: ignore[arg-type]
        return effect


_IN_PLACE = Switch("inplace", None, {"mutates": True})
_NEW_INDEX = Switch("ignore_index", None, {"keeps_index": False})
_BY_COLUMN = (1, "columns")
_MIXING = {"is_row_wise": False}
_OTHER_ROWS = {"keeps_rows": False, "keeps_index": False, "is_row_wise": False}

_PLAIN = Effect(is_plain=True)
_ARRAY = _PLAIN._replace(keeps_index=False, returns="array")
_RESHAPING = _PLAIN._replace(keeps_rows=False, keeps_index=False)
_FILTER = _PLAIN._replace(keeps_rows=False, switches=(_NEW_INDEX,))
_ROW_WISE = Effect()
_COLUMN_WISE = Effect(is_row_wise=False)
_ON_COLUMNS = {"keeps_rows": True}

METHODS: dict[str, Effect] = {
    **named("copy clone round abs infer_objects convert_dtypes rename_axis", _PLAIN),
    **named("to cpu cuda detach float double long int half type contiguous", _PLAIN),
    **named("compute lazy collect cast requires_grad_ persist cache", _PLAIN),
    **named("ffill bfill interpolate", _PLAIN._replace(is_row_wise=False)),
    **named("squeeze unsqueeze view permute unstack asfreq explode", _RESHAPING),
    **named("item to_dict", _RESHAPING._replace(returns="other")),
    **named("to_numpy toarray todense as_matrix numpy", _ARRAY),
    **named("tocsr tocsc tocoo", _ARRAY._replace(returns="sparse")),
    **named("reshape ravel flatten", _ARRAY._replace(keeps_rows=False)),
    **named("tolist to_list", _ARRAY._replace(returns="list")),
    "to_pandas": _PLAIN._replace(returns="frame"),
    "droplevel": _PLAIN._replace(keeps_index=False),
    "drop_nulls": _FILTER,
    "drop_duplicates": _FILTER._replace(is_row_wise=False),
    "dropna": _FILTER._replace(
        switches=(_NEW_INDEX, Switch("axis", 0, _ON_COLUMNS | _MIXING, _BY_COLUMN))
    ),
    "sort_index": _PLAIN._replace(
        keeps_order=False,
        switches=(_NEW_INDEX, Switch("axis", 0, {"keeps_order": True}, _BY_COLUMN)),
    ),
    # The analysis has a handler for each of the rest.
    **named("astype clip where mask isnull isna notnull notna isin between", _ROW_WISE),
    **named("add sub subtract mul multiply div divide truediv pow eq ne lt le gt ge", _ROW_WISE),
    **named("map applymap select_dtypes add_prefix add_suffix", _ROW_WISE),
    **named("fillna replace", Effect(switches=(Switch("method", None, _MIXING),))),
    **named("shift diff pct_change cumsum cummax cummin cumprod rank assign", _COLUMN_WISE),
    "apply": _COLUMN_WISE,
    "to_frame": Effect(returns="frame"),
    "rename": Effect(
        switches=(
            Switch("mapper", 0, {"keeps_index": False}),
            Switch("index", None, {"keeps_index": False}),
        )
    ),
    "reset_index": Effect(keeps_index=False, is_row_wise=False),
    "set_index": Effect(keeps_index=False),
    "drop": Effect(
        keeps_rows=False,
        switches=(
            Switch("axis", 1, _ON_COLUMNS, _BY_COLUMN),
            Switch("columns", None, _ON_COLUMNS),
            Switch("index", None, {"keeps_rows": False}),
        ),
    ),
    "query": Effect(keeps_rows=False, is_row_wise=False),
    "sort_values": Effect(keeps_order=False, switches=(_NEW_INDEX,)),
    "pop": Effect(mutates=True, returns="series"),
    **named("insert update sub_ div_ mul_ add_ clamp_", Effect(mutates=True)),
    "extend": Effect(keeps_rows=False, mutates=True),
}

_NUMBERS = Effect(keeps_index=False, returns="array")

FUNCTIONS: dict[str, Effect] = {
    **named("log log1p log2 log10 exp expm1 sqrt square abs absolute clip round", _ROW_WISE),
    **named("to_numeric to_datetime", _ROW_WISE),
    **named("array asarray nan_to_num float32 float64", _NUMBERS),
    "expand_dims": _NUMBERS._replace(switches=(Switch("axis", 1, _OTHER_ROWS, (0,)),)),
    # Without a length, the longest row decides it.
    "pad_sequences": _NUMBERS._replace(
        is_row_wise=False, switches=(Switch("maxlen", 1, {"is_row_wise": True}),)
    ),
    "csr_matrix": _NUMBERS._replace(returns="sparse"),
    "list": _NUMBERS._replace(returns="list"),
    "DataFrame": Effect(keeps_index=False, returns="frame"),
    "Series": Effect(keeps_index=False, returns="series"),
    "get_dummies": _COLUMN_WISE._replace(returns="frame"),
}
"""By bare name. The table is the first argument, and counts as position 0."""
