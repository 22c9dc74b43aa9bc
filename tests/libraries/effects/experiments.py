"""Seeing what a call does, by running it on a few made-up rows."""

import ast
import copy
import warnings
from contextlib import suppress

import numpy as np
import pandas as pd
import polars as pl
from scipy import sparse

from leaklint.libraries.effects import ABSENT, Effect

# `row` rises, so that a change of order shows. There is a gap, a duplicate and an unsorted index.
FRAME = pd.DataFrame(
    {
        "row": [1.0, 2.0, 3.0, 4.0, 4.0, 6.0, 7.0, 8.0],
        "b": [5.5, 1.25, 9.0, 2.0, 2.0, 0.5, 30.0, 4.0],
        "gaps": [1.0, None, 3.0, None, None, 8.0, None, 5.0],
    },
    index=[19, 17, 15, 13, 11, 18, 16, 14],
)
DATES = pd.date_range("2020-01-01", periods=8, freq="2D")
TABLES = {
    "frame": lambda: FRAME.copy(),
    "series": lambda: FRAME["row"].copy(),
    "polars": lambda: pl.DataFrame(
        {name: FRAME[name].to_numpy() for name in FRAME}, nan_to_null=True
    ),
    "array": lambda: np.array(FRAME.fillna(0.25), order="C"),
    "sparse": lambda: sparse.csr_matrix(FRAME.fillna(0).to_numpy()),
}
SPECIAL = {
    "gappy": lambda: FRAME.to_numpy(copy=True),
    "nans": lambda: pl.DataFrame({name: FRAME[name].to_numpy() for name in FRAME}),
    "lazy": lambda: TABLES["polars"]().lazy(),
    "column": lambda: TABLES["polars"]()["row"],
    "dated": lambda: FRAME.set_axis(DATES),
    "zoned": lambda: FRAME.set_axis(DATES.tz_localize("UTC")),
    "periods": lambda: FRAME.set_axis(DATES.to_period("D")),
    "levels": lambda: FRAME.set_index(pd.Index(list("aabbccdd")), append=True),
    "lists": lambda: FRAME.assign(b=[[1, 2]] * 8),
    "words": lambda: FRAME.assign(b=list("xxyyzzww")),
}
"""An example asks for one of these by name: `dated:: asfreq("D")`."""
_KINDS = {"frame": pd.DataFrame, "series": pd.Series | pl.Series, "array": np.ndarray, "list": list}


def parsed(example):
    """Its name, arguments and keywords, and the tables that it is for."""
    table, _, call = example.rpartition(":: ")
    node = ast.parse(call, mode="eval").body
    name, node.func = node.func.id, ast.Name("given", ast.Load())
    names = {"given": lambda *args, **kwargs: (args, kwargs), "pl": pl, "np": np, "FRAME": FRAME}
    args, kwargs = eval(ast.unparse(node), names | {"tables": TABLES})
    return name, args, kwargs, [(TABLES | SPECIAL)[table]] if table else list(TABLES.values())


def claimed(row, args, kwargs):
    def argument(position, name):
        is_positional = position is not None and position < len(args)
        value = args[position] if is_positional else kwargs.get(name, ABSENT)
        return value if isinstance(value, str | int | float | None) or value is ABSENT else "given"

    return row.given(argument)


def _rows(table):
    if isinstance(table, pl.LazyFrame):
        table = table.collect()
    if sparse.issparse(table):
        table = table.toarray()
    if isinstance(table, dict) or np.ndim(table) == 0:
        return []
    cells = np.asarray(table.to_numpy() if hasattr(table, "to_numpy") else table, dtype=object)
    return [
        tuple(f"{cell:.9g}" if isinstance(cell, float) else str(cell) for cell in np.ravel(row))
        for row in cells
    ]


def _is_in_order(before, after):
    labels = list(getattr(before, "index", []))
    if isinstance(after, pd.DataFrame | pd.Series) and set(after.index) <= set(labels):
        places = [labels.index(label) for label in after.index]
    else:
        rows = _rows(before)
        places = [rows.index(row) for row in _rows(after) if row in rows]
    return places == sorted(places)


def observed(run, make):
    """The effect of `run(table)`. None if this library has no such call."""
    table = make()
    with warnings.catch_warnings(action="ignore"):
        try:
            result = run(table)
        except Exception:
            return None
        mutates = _rows(table) != _rows(make())
        after = table if mutates else result
        before, apart = make(), None
        with suppress(Exception):
            pairs = [(part, run(part)) for part in map(copy.deepcopy, _parts(before))]
            apart = [row for part, made in pairs for row in _rows(part if mutates else made)]
    has_index = isinstance(after, pd.DataFrame | pd.Series) and hasattr(before, "iloc")
    kinds = [kind for kind, made in _KINDS.items() if isinstance(result, made)]
    return Effect(
        keeps_rows=len(_rows(after)) == len(_rows(before)),
        keeps_order=_is_in_order(before, after),
        keeps_index=set(after.index) <= set(before.index) if has_index else None,
        is_row_wise=apart is not None and sorted(apart) == sorted(_rows(after)),
        mutates=mutates,
        returns="sparse" if sparse.issparse(result) else next(iter(kinds), "other"),
    )


def _parts(table):
    rows = getattr(table, "iloc", table)
    return rows[:1], rows[1:4], rows[4:]
