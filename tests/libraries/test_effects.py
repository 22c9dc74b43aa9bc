"""The table of effects, against pandas itself."""

import pandas as pd
import pytest

from leaklint.libraries.effects import ABSENT, METHODS, UNKNOWN

CALLS = [
    ("copy", (), {}),
    ("convert_dtypes", (), {}),
    ("ffill", (), {}),
    ("dropna", (), {}),
    ("dropna", (), {"axis": 1}),
    ("dropna", (), {"inplace": True}),
    ("drop_duplicates", (), {}),
    ("sort_index", (), {}),
    ("sort_index", (), {"axis": "columns"}),
    ("sort_values", ("row",), {"ascending": False}),
    ("drop", (7,), {}),
    ("drop", ("gaps",), {"axis": 1}),
    ("drop", (), {"columns": "gaps"}),
    ("drop", (), {"columns": "gaps", "index": 7}),
    ("fillna", (0,), {"inplace": True}),
    ("fillna", (0,), {"inplace": False}),
    ("reset_index", (), {}),
    ("insert", (0, "new", 1), {}),
]


@pytest.mark.filterwarnings("ignore:The inplace keyword")
@pytest.mark.parametrize(("name", "args", "kwargs"), CALLS)
def test_the_effect_is_that_of_pandas(name, args, kwargs):
    def argument(position, keyword):
        is_positional = position is not None and position < len(args)
        return args[position] if is_positional else kwargs.get(keyword, ABSENT)

    before = pd.DataFrame({"row": [0, 1, 2, 2], "gaps": [1, None, 3, 3]}, index=[9, 7, 5, 3])
    table = before.copy()
    result = getattr(table, name)(*args, **kwargs)
    effect = METHODS[name].given(argument)
    after = table if effect.mutates else result
    assert effect.mutates == (not table.equals(before))
    assert effect.keeps_rows == (len(after) == len(before))
    assert effect.keeps_order == after["row"].is_monotonic_increasing
    assert effect.keeps_index == (set(after.index) <= set(before.index))


def test_an_unknown_argument_counts_for_the_worse():
    effect = METHODS["dropna"].given(lambda *_: UNKNOWN)
    assert (effect.keeps_rows, effect.is_row_wise, effect.mutates) == (False, False, True)
