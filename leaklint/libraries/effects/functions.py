"""The functions of NumPy, SciPy, pandas and scikit-learn that give a table for a table."""

from leaklint.domain.steps import Kind
from leaklint.libraries.effects.effect import COLUMN_WISE, MIXING, ROW_WISE, Effect, Switch
from leaklint.libraries.handlers import named

_OTHER_ROWS = {"keeps_rows": False, "keeps_index": False, "is_row_wise": False}
_MUTATING = {"mutates": True}
_NO_COPY = Switch("copy", None, _MUTATING, (False,))
_NUMBERS = Effect(keeps_index=False, returns="array")
_SCALING = _NUMBERS._replace(is_row_wise=False, learns=Kind.SCALE)


def _within_rows(position: int | None) -> Switch:
    return Switch("axis", position, {"is_row_wise": True}, (1, -1, 2))


FUNCTIONS: dict[str, Effect] = {
    **named("log log1p log2 log10 exp expm1 sqrt square abs absolute clip round", ROW_WISE),
    **named("to_numeric to_datetime", ROW_WISE),
    **named("array asarray float32 float64", _NUMBERS),
    "nan_to_num": _NUMBERS._replace(switches=(_NO_COPY._replace(position=1),)),
    "expand_dims": _NUMBERS._replace(switches=(Switch("axis", 1, _OTHER_ROWS, (0,)),)),
    # Without a length, the longest row decides it.
    "pad_sequences": _NUMBERS._replace(
        is_row_wise=False, switches=(Switch("maxlen", 1, {"is_row_wise": True}),)
    ),
    "csr_matrix": _NUMBERS._replace(returns="sparse"),
    "list": _NUMBERS._replace(returns="list"),
    "DataFrame": Effect(keeps_index=False, returns="frame"),
    "Series": Effect(keeps_index=False, returns="series"),
    "get_dummies": COLUMN_WISE._replace(returns="frame"),
    **named("zscore softmax", _SCALING._replace(switches=(_within_rows(1),))),
    **named("gzscore rankdata", _SCALING._replace(switches=(_within_rows(None),))),
    "winsorize": _SCALING._replace(
        learns=Kind.BOUNDS, switches=(_within_rows(4), Switch("inplace", 3, _MUTATING))
    ),
    **named("whiten minmax_scaling", _SCALING),
    "minmax_scale": _SCALING._replace(switches=(_within_rows(2), _NO_COPY)),
    **named(
        "scale maxabs_scale robust_scale quantile_transform",
        _SCALING._replace(switches=(_within_rows(1), _NO_COPY)),
    ),
    "power_transform": _SCALING._replace(switches=(_NO_COPY,)),
    "normalize": _NUMBERS._replace(
        learns=Kind.SCALE, switches=(Switch("axis", 2, MIXING, (0,)), _NO_COPY)
    ),
}
"""By bare name. The table is the first argument, and counts as position 0."""
