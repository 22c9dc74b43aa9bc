"""Each row of the table of effects, against what the installed libraries do."""

from functools import cache

import pytest

from leaklint.libraries.effects import FUNCTIONS, METHODS, UNKNOWN
from tests.libraries.effects import real
from tests.libraries.effects.experiments import claimed, observed, parsed

# A row that has no example here is called with no argument.
METHOD_EXAMPLES = """
add(1); sub(1); subtract(1); mul(2); multiply(2); div(2); divide(2); truediv(2); pow(2); radd(1)
rsub(0.5); rmul(2); rdiv(2.2); rtruediv(2.2); floordiv(0.3); mod(20); eq(2); ne(2); lt(2); le(2)
gt(2); ge(2); between(2, 5); isin([2]); clip(0, 20); where(lambda t: t > 2); mask(lambda t: t > 2)
astype("float32"); cast(pl.Float32); map(abs); applymap(abs); select_dtypes("number")
apply(lambda column: column / column.max()); assign(z=lambda t: t.b.max()); rename_axis("label")
with_columns(z=pl.col("b").max()); nans:: fill_nan(0); nans:: drop_nans(); lazy:: collect()
lazy:: cache(); fillna(0); frame:: fillna(0, inplace=True); fillna(0, limit=1); replace(2, 9)
fill_null(0); fill_null(strategy="mean"); fill_null(None, "forward"); rank(); frame:: rank(axis=1)
frame:: rank("columns"); shift(1); dated:: shift(1, "D"); dropna(); frame:: dropna(axis=1)
dropna(ignore_index=True); frame:: dropna(inplace=True); drop_duplicates()
drop_duplicates(ignore_index=True); sort_index(); frame:: sort_index(axis="columns")
sort_index(ignore_index=True); sort_values("b")
sort_values("b", ignore_index=True); drop(17, errors="ignore"); drop("gaps", axis=1)
frame:: drop(columns="gaps"); frame:: drop(columns="gaps", index=17, errors="ignore")
head(3); tail(3); query("b >= b.max()"); slice(1, 2)
gather_every(2); dated:: truncate(after="2020-01-05"); nlargest(3, "b"); nsmallest(3, "b")
top_k(3, by="b"); bottom_k(3, by="b"); frame:: take([2, 0]); gather([2, 0])
sample(4, random_state=1); sample(4, random_state=1, ignore_index=True); sample(4, seed=1)
merge(FRAME[::-1][1:], "right", "row"); join(FRAME[::-1][1:], how="right", rsuffix="_r")
join(FRAME.set_index("row")[[]], on="row", how="outer")
frame:: add_prefix("p"); frame:: add_suffix("s"); frame:: add_prefix("p", 1)
frame:: add_suffix("s", axis="columns"); series:: add_prefix("p"); series:: add_suffix("s")
rename(columns={"b": "c"}); rename(lambda label: -label); rename(index=str); set_index("b")
pop("b"); drop_in_place("b"); insert(1, "new", 1); update(FRAME.fillna(7))
insert_column(1, pl.lit(1).alias("new")); extend(tables["polars"]()[7:])
reshape(-1); dated:: asfreq("D"); lists:: explode("b"); levels:: unstack(); array:: item(0)
levels:: droplevel(0); levels:: swaplevel(); levels:: reorder_levels([1, 0])
dated:: tz_localize("UTC"); zoned:: tz_convert("Asia/Tokyo"); dated:: to_period("D")
periods:: to_timestamp(); array:: view(); column:: to_list(); series:: to_list()
"""
FUNCTION_EXAMPLES = """
frame:: array(); frame:: asarray(); array:: csr_matrix(); clip(0, 20)
expand_dims(1); expand_dims(0); gappy:: nan_to_num(); gappy:: nan_to_num(False)
words:: get_dummies(); series:: to_numeric(); series:: to_datetime(); series:: Series()
array:: zscore(); array:: zscore(1); array:: gzscore(); array:: gzscore(axis=1)
array:: rankdata(axis=0); array:: rankdata(axis=1); array:: softmax(1); array:: softmax(0)
array:: softmax(); array:: winsorize((0.4, 0.4)); array:: winsorize((0.4, 0.4), axis=1)
array:: winsorize((0.4, 0.4), (True, True), True); array:: whiten()
array:: normalize(); array:: normalize(axis=0); array:: normalize(copy=False)
array:: power_transform(); array:: power_transform(copy=False)
""" + "; ".join(
    f"array:: {name}({arguments})"
    for name in ("scale", "minmax_scale", "maxabs_scale", "robust_scale", "quantile_transform")
    for arguments in ("", "axis=1", "copy=False")
)
# Those of PyTorch, Keras, Dask and mlxtend, and those that pandas has dropped.
NOT_INSTALLED = """to cpu cuda detach float double long int half type contiguous compute persist
requires_grad_ unsqueeze permute numpy as_matrix sub_ div_ mul_ add_ clamp_ applymap pad_sequences
minmax_scaling to_pandas list""".split()  # noqa: SIM905
DROPPED_SWITCHES = {("fillna", "method"), ("replace", "method")}
# Where a row promises less than these examples show.
CAUTIOUS = {
    "squeeze": "drops the rows' axis of a single row",
    "view": "reshapes, in PyTorch",
    "item": "gives one number",
    "to_dict": "gives no table",
    "reset_index": "numbers the rows by their places",
    "explode": "repeats labels",
    "unstack": "makes rows of other rows",
    "DataFrame": "may be given an index",
    "Series": "may be given an index",
    "merge": "may repeat a row",
    "join": "may repeat a row",
}
PROMISES = ("keeps_rows", "keeps_order", "keeps_index", "is_row_wise")


@cache
def trials(sort, name):
    """For each example: its arguments, and what each library was seen to do."""
    text = METHOD_EXAMPLES if sort == "method" else FUNCTION_EXAMPLES
    examples = [parsed(each.strip()) for each in text.strip().replace("\n", ";").split(";")]
    found = []
    for _, args, kwargs, tables in [e for e in examples if e[0] == name] or [parsed(f"{name}()")]:
        if sort == "method":
            runs = [lambda table, a=args, k=kwargs: getattr(table, name)(*a, **k)]
        else:
            made = [f for package in real.MODULES for f in real.callables(f"{package}.{name}")]
            runs = [lambda table, f=f, a=args, k=kwargs: f(table, *a, **k) for f in made[:1]]
            args = ("the table", *args)
        seen = [effect for run in runs for make in tables if (effect := observed(run, make))]
        found.append((args, kwargs, seen))
    return found


def errors_in(sort, name, row):
    errors, broken = [], {"keeps_index"} if row.returns in ("array", "list", "sparse") else set()
    for args, kwargs, seen in trials(sort, name):
        claim = claimed(row, args, kwargs)
        errors += [] if seen else [f"{args} {kwargs} did not run"]
        for effect in seen:
            failed = {field for field in PROMISES if getattr(effect, field) is False}
            broken |= failed
            errors += [f"{args} {kwargs}: not {f}" for f in failed if getattr(claim, f)]
            if claim.mutates != effect.mutates:
                errors.append(f"{args} {kwargs}: mutates is {effect.mutates}")
            if claim.returns not in ("same", "other", effect.returns):
                errors.append(f"{args} {kwargs}: returns {effect.returns}")
    if name not in CAUTIOUS:
        errors += [f"{f} holds" for f in PROMISES if not getattr(row, f) and f not in broken]
    for switch in row.switches:
        rest = row._replace(switches=tuple(s for s in row.switches if s is not switch))
        is_tried = any(
            claimed(row, a, k)[:5] != claimed(rest, a, k)[:5] for a, k, _ in trials(sort, name)
        )
        if not is_tried and (name, switch.name) not in DROPPED_SWITCHES:
            errors.append(f"no example tries {switch.name}")
    return errors


ROWS = [("method", *pair) for pair in METHODS.items()]
ROWS += [("function", *pair) for pair in FUNCTIONS.items()]
ROWS = [pytest.param(*row, id=f"{row[0]}-{row[1]}") for row in ROWS if row[1] not in NOT_INSTALLED]


@pytest.mark.parametrize(("sort", "name", "row"), ROWS)
def test_the_row_is_what_the_libraries_do(sort, name, row):
    assert errors_in(sort, name, row) == []


@pytest.mark.parametrize("field", [*PROMISES, "mutates"])
@pytest.mark.parametrize(
    "name", ["round", "drop_duplicates", "sort_values", "cummax", "pop", "set_index"]
)
def test_a_wrong_row_is_caught(name, field):
    row = METHODS[name]
    assert errors_in("method", name, row._replace(**{field: not getattr(row, field)}))


def test_an_unknown_argument_counts_for_the_worse():
    effect = METHODS["dropna"].given(lambda *_: UNKNOWN)
    assert (effect.keeps_rows, effect.is_row_wise, effect.mutates) == (False, False, True)
