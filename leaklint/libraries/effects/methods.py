"""The methods of frames, series, arrays and tensors, by name. A row holds for every library."""

from leaklint.libraries.effects.effect import (
    BY_COLUMN,
    COLUMN_WISE,
    MIXING,
    ROW_WISE,
    Effect,
    Switch,
)
from leaklint.libraries.handlers import named

_NEW_INDEX = Switch("ignore_index", None, {"keeps_index": False})
_ON_COLUMNS = {"keeps_rows": True}
_BY_NEIGHBOURS = (Switch("method", 1, MIXING), Switch("limit", 4, MIXING))

_PLAIN = Effect(is_plain=True)
_ARRAY = _PLAIN._replace(keeps_index=False, returns="array")
_RESHAPING = _PLAIN._replace(keeps_rows=False, keeps_index=False)
_FILTER = _PLAIN._replace(keeps_rows=False, switches=(_NEW_INDEX,))
_BY_POSITION = Effect(keeps_rows=False, is_row_wise=False)
_PICKING = _BY_POSITION._replace(keeps_order=False)
_JOIN = _PICKING._replace(keeps_index=False)

METHODS: dict[str, Effect] = {
    **named("copy clone round abs infer_objects convert_dtypes rename_axis", _PLAIN),
    **named("to cpu cuda detach float double long int half type contiguous", _PLAIN),
    **named("compute lazy collect cast requires_grad_ persist cache", _PLAIN),
    **named("rechunk shrink_to_fit set_flags tz_convert", _PLAIN),
    **named("ffill bfill interpolate", _PLAIN._replace(is_row_wise=False)),
    **named("unsqueeze view explode", _RESHAPING),
    **named("squeeze permute unstack asfreq", _RESHAPING._replace(is_row_wise=False)),
    **named("item to_dict", _RESHAPING._replace(returns="other")),
    **named("to_numpy toarray todense as_matrix numpy", _ARRAY),
    **named("tocsr tocsc tocoo", _ARRAY._replace(returns="sparse")),
    **named("reshape ravel flatten", _ARRAY._replace(keeps_rows=False)),
    **named("tolist to_list", _ARRAY._replace(returns="list")),
    **named("droplevel swaplevel reorder_levels", _PLAIN._replace(keeps_index=False)),
    **named("tz_localize to_period to_timestamp", _PLAIN._replace(keeps_index=False)),
    **named("drop_nulls drop_nans", _FILTER._replace(switches=())),
    "to_pandas": _PLAIN._replace(returns="frame"),
    "drop_duplicates": _FILTER._replace(is_row_wise=False),
    "dropna": _FILTER._replace(
        switches=(_NEW_INDEX, Switch("axis", 0, _ON_COLUMNS | MIXING, BY_COLUMN))
    ),
    "sort_index": _PLAIN._replace(
        keeps_order=False,
        switches=(_NEW_INDEX, Switch("axis", 0, {"keeps_order": True}, BY_COLUMN)),
    ),
    # The analysis has a handler for each of the rest.
    **named("astype clip where mask isnull isna notnull notna isin between", ROW_WISE),
    **named("add sub subtract mul multiply div divide truediv pow eq ne lt le gt ge", ROW_WISE),
    **named("radd rsub rmul rdiv rtruediv floordiv mod fill_nan", ROW_WISE),
    **named("map applymap select_dtypes", ROW_WISE),
    # A series gets it on its labels.
    **named(
        "add_prefix add_suffix",
        Effect(keeps_index=False, switches=(Switch("axis", 1, {"keeps_index": True}, BY_COLUMN),)),
    ),
    "fillna": Effect(switches=_BY_NEIGHBOURS),
    "replace": Effect(switches=(Switch("method", None, MIXING),)),
    **named("diff pct_change cummax cummin assign apply", COLUMN_WISE),
    # NumPy flattens an array first.
    **named("cumsum cumprod", COLUMN_WISE._replace(keeps_rows=False)),
    **named("duplicated with_columns with_row_index to_dummies", COLUMN_WISE),
    **named("head tail query slice gather_every", _BY_POSITION),
    **named("nlargest nsmallest top_k bottom_k take gather", _PICKING),
    **named("merge join", _JOIN),
    "fill_null": Effect(switches=(Switch("strategy", 1, MIXING),)),
    "shift": COLUMN_WISE._replace(switches=(Switch("freq", 1, {"keeps_index": False}),)),
    "rank": COLUMN_WISE._replace(switches=(Switch("axis", 0, {"is_row_wise": True}, BY_COLUMN),)),
    "sample": _PICKING._replace(switches=(_NEW_INDEX._replace(position=6),)),
    "truncate": Effect(keeps_rows=False),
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
            Switch("axis", 1, _ON_COLUMNS, BY_COLUMN),
            Switch("columns", None, _ON_COLUMNS),
            Switch("index", None, {"keeps_rows": False}),
        ),
    ),
    "sort_values": Effect(keeps_order=False, switches=(_NEW_INDEX,)),
    **named("pop drop_in_place", Effect(mutates=True, returns="series")),
    **named("insert insert_column update sub_ div_ mul_ add_ clamp_", Effect(mutates=True)),
    "extend": Effect(keeps_rows=False, is_row_wise=False, mutates=True),
}
