"""Functions that learn from a table: scaling, binning, dummies, tests of relevance."""

from __future__ import annotations

from leaklint.domain.marks import MarkKind
from leaklint.domain.steps import Kind
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Column, Form, Retains, Table, statistic
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.combining import combine
from leaklint.flow.data.deriving import computed
from leaklint.flow.values import Seq, Unknown
from leaklint.libraries.handlers import FunctionHandler, named
from leaklint.libraries.step_making import (
    learn,
    learned_in_place,
    lent_step,
    runs_along_rows,
    spelled,
)
from leaklint.libraries.tables.attributes import has_listed_categories
from leaklint.libraries.tables.column_names import drop_columns, select_columns
from leaklint.libraries.tables.functions import element_wise, on_table, rescaled


def _learning(kind: Kind, maker: str, axis_at: int | None = None) -> FunctionHandler:
    def handle(call: Call, table: Table) -> Value:
        if axis_at is not None and not runs_along_rows(call.arg(axis_at, "axis")):
            return rescaled(call, table)
        return learned_in_place(call, kind, table, maker)

    return on_table(handle)


def _normalize(call: Call, table: Table) -> Value:
    if call.arg(None, "axis") == 0:
        return learned_in_place(call, Kind.SCALE, table, "normalize")
    return rescaled(call, table)


def _box_cox(call: Call, table: Table) -> Value:
    if call.arg(1, "lmbda") is not None:
        return element_wise(Kind.SCALE)(call)
    result = learned_in_place(call, Kind.SCALE, table, "boxcox")
    return Seq([result, statistic(result.steps)], is_tuple=True)


def _cut(call: Call, table: Table) -> Value:
    bins = call.arg(1, "bins")
    if isinstance(bins, int):
        return _with_edges(call, learned_in_place(call, Kind.BINS, table, "cut"))
    edges = peek(call.m, bins)
    # Listed edges that only reach out to the column's extremes sort no row differently.
    # `pd.cut(age, [0, 18, 65, age.max()])`
    if edges is None or (
        isinstance(bins, Seq) and not all(isinstance(b, Table) for b in bins.items)
    ):
        edges = statistic(0)
    result = computed(call.m, combine(call.m, [table, edges], Kind.BINS).recomputed(), call.site)
    return result.plus(call.m.mark(MarkKind.LISTED, call.site))


def _with_edges(call: Call, result: Table) -> Value:
    result = computed(call.m, result, call.site)
    if call.arg(None, "retbins") is True:
        return Seq([result.recomputed(), statistic(result.steps)], is_tuple=True)
    return result.recomputed()


def _quantile_cut(call: Call, table: Table) -> Value:
    return _with_edges(call, learned_in_place(call, Kind.BINS, table, "qcut"))


def _dummies(call: Call, table: Table) -> Value:
    m, columns = call.m, call.arg(None, "columns")
    source = table if columns is None else select_columns(m, table, columns)
    is_listed = has_listed_categories(m, source) or table.is_row or not table.holds_rows
    bit = 0
    if not is_listed:
        step = learn(call, Kind.DUMMIES, table, spelled(call, "get_dummies"))
        # Left to choose, it expands only text, so not what an earlier step has numbered.
        # `df["city"] = encoder.fit_transform(df["city"]); pd.get_dummies(df)`
        bit, step.inputs = step.bit, source.steps if columns or table.form is Form.SERIES else 0
    if columns is not None:
        made = Column(source.steps | bit, None, source.blended().origins, (), source.derivation())
        return drop_columns(m, table, columns).with_columns({object(): made})
    if table.rest is None and table.form is Form.SERIES:
        return table.merged(bit).shaped(Form.FRAME)
    result = table.plus(bit)
    # A text label gives way to its dummies, so a name no longer tells which column it is.
    # `pd.get_dummies(df)` has `sold_yes` and `sold_no`, and no `sold`.
    return _renewed(result) if table.rest else result.recomputed().uncertain(Retains.LISTED)


def _renewed(table: Table) -> Table:
    table.rest = table.rest and table.rest._replace(identity=object())
    return table


def _categorical(call: Call, table: Table) -> Value:
    categories = call.arg(1, "categories")
    if categories is None:
        return table.shaped(Form.SERIES)
    lent = peek(call.m, categories)
    return table.plus(call.m.mark(MarkKind.LISTED, call.site) | (lent.steps if lent else 0))


def _relevance(call: Call, table: Table) -> Value:
    """A score for each column against the labels, as a selector would compute it."""
    if not table.holds_rows or table.is_row:
        return Unknown()
    other = peek(call.m, call.arg(1))
    if other is not None and other.holds_rows and other.rows != table.rows:
        if other.rows[0].origin is table.rows[0].origin:
            table = table.on_rows(table.rows + other.rows)
    return statistic(lent_step(call, Kind.SELECT, table, "test of relevance").bit)


def _decomposition(call: Call, table: Table) -> Value:
    if table.is_row or not table.holds_rows:
        return table.copy()
    return statistic(lent_step(call, Kind.PROJECT, table, "svd").bit)


def _permutation_importance(call: Call) -> Value:
    table = call.table(1, "X")
    return _relevance(call.passing(), table) if table else Unknown()


FUNCTIONS: dict[str, FunctionHandler] = {
    **named("boxcox yeojohnson", on_table(_box_cox), "scipy"),
    **named("zscore", _learning(Kind.SCALE, "zscore", 1), "*"),
    **named("rankdata", _learning(Kind.SCALE, "rankdata"), "scipy"),
    **named("winsorize", _learning(Kind.BOUNDS, "winsorize"), "*"),
    **named("whiten", _learning(Kind.SCALE, "whiten"), "scipy"),
    **named("scale", _learning(Kind.SCALE, "scale", 1), "sklearn"),
    **{
        f"*.{name}": _learning(Kind.SCALE, name, 9)
        for name in ("minmax_scale", "maxabs_scale", "robust_scale", "quantile_transform")
    },
    **named("power_transform minmax_scaling", _learning(Kind.SCALE, "power_transform"), "*"),
    **named("f_classif f_regression r_regression chi2", on_table(_relevance), "sklearn"),
    **named("mutual_info_classif mutual_info_regression", on_table(_relevance), "*"),
    **named("ttest_ind f_oneway pearsonr spearmanr mannwhitneyu", on_table(_relevance), "scipy"),
    **named("svd eig eigh", on_table(_decomposition), "numpy"),
    "*.permutation_importance": _permutation_importance,
    "pandas.Categorical": on_table(_categorical),
    "pandas.cut": on_table(_cut),
    "pandas.get_dummies": on_table(_dummies),
    "pandas.qcut": on_table(_quantile_cut),
    "sklearn.normalize": on_table(_normalize),
}
