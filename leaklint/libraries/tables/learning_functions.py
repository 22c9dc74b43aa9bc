"""Functions that learn from a table: scaling, binning, dummies, tests of relevance."""

from __future__ import annotations

from leaklint.domain.marks import MarkKind
from leaklint.domain.steps import Kind
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Column, Form, Retains, Table, statistic
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek, steps_in
from leaklint.flow.data.combining import combine, note_numbered
from leaklint.flow.data.deriving import computed
from leaklint.flow.data.unseen import unseen_call
from leaklint.flow.values import Seq, Unknown, constants_in
from leaklint.libraries import effects
from leaklint.libraries.binding import effect_of
from leaklint.libraries.effects import Effect
from leaklint.libraries.effects.settings import kind_given
from leaklint.libraries.handlers import FunctionHandler, named
from leaklint.libraries.step_making import (
    learn,
    learned_in_place,
    lent_step,
    runs_along_rows,
    spelled,
    upright,
)
from leaklint.libraries.tables.categories import is_categorical, listing
from leaklint.libraries.tables.column_names import drop_columns, select_columns
from leaklint.libraries.tables.functions import element_wise, on_table, rescaled


def _learning(name: str, row: Effect) -> FunctionHandler:
    """A row of the table of effects that may learn, as its arguments decide."""

    def handle(call: Call, table: Table) -> Value:
        effect, first = effect_of(call, row), upright(call.m, table)
        if name == "rankdata" and isinstance(call.arg(1), int):
            # The one in `mstats` takes its axis here.
            effect = effect_of(call.passing(axis=call.arg(1)), row)
        if effect is None or row.learns is None:
            return table.recomputed().veiled().plus(call.m.mark(MarkKind.UNSEEN, call.site))
        if kind_given(name, row.learns, call.by_name()) is None:
            return table.copy()
        if not effect.is_row_wise:
            return learned_in_place(call, row.learns, table, name)
        # Within each row of `X.T` is along the rows of `X`.
        steps = learn(call, row.learns, first, spelled(call, name)).bit if first else 0
        return rescaled(call, table).plus(steps)

    return on_table(handle)


def _norm(call: Call, table: Table) -> Value:
    """With no axis it is mostly the length of one vector, or a distance."""
    if call.arg(None, "axis") != 0:
        return unseen_call(call, "numpy.linalg.norm")
    if table.is_row or not table.holds_rows:
        return table.merged()
    return statistic(table.steps | lent_step(call, Kind.STATISTIC, table, "norm").bit)


def _edges(call: Call, table: Table) -> Table:
    given = [call.arg(1, "bins"), call.arg(2, "range")]
    if isinstance(given[0], Seq | Table | Unknown) or given[1] is not None or not table.holds_rows:
        return statistic(steps_in(call.m, Seq(given)))
    return statistic(0 if table.is_row else lent_step(call, Kind.BINS, table, "histogram").bit)


def _histogram(call: Call, table: Table) -> Value:
    if table.is_row:
        return Seq([table.merged().veiled(), Unknown()], is_tuple=True)
    return Seq([Unknown(), _edges(call, table)], is_tuple=True)


def _against(call: Call) -> Value:
    """`zmap(scores, compare)` takes its mean and deviation from the second table."""
    table, model = call.table(0, "scores"), peek(call.m, call.arg(1, "compare"))
    if table is None or not runs_along_rows(call.arg(2, "axis")):
        return unseen_call(call)
    learns = model and model.holds_rows and not model.is_row
    steps = learn(call, Kind.SCALE, model, spelled(call, "zmap")).bit if model and learns else 0
    return rescaled(call, table).plus(steps)


def _fitted_distribution(call: Call, table: Table) -> Value:
    """`stats.norm.fit(x)`"""
    steps = (
        lent_step(call, Kind.SCALE, table, "fit").bit
        if table.holds_rows and not table.is_row
        else 0
    )
    return Seq([statistic(steps)], exact=False)


def _by_classes(call: Call, table: Table) -> Value:
    classes = peek(call.m, call.arg(1, "classes")) or statistic(0)
    note_numbered(call.m, classes)
    return table.plus(classes.steps if classes.is_summary else 0)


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
    bit = 0
    # Each column that is asked for by name is expanded, whatever its type.
    parts = [source.select([name]) for name in constants_in(columns) or ()] or [source]
    source_of_list = next((part for part in parts if not is_categorical(m, part)), source)
    if step := listing(call, Kind.DUMMIES, source_of_list, "get_dummies"):
        step.of = table.blended().origins.union(table.columns)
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


def _singular_values(call: Call, table: Table) -> Value:
    axes = _decomposition(call, table)
    if not (isinstance(axes, Table) and axes.is_summary) or call.arg(2, "compute_uv") is False:
        return axes
    # The first of the three has a row for each of the table's.
    return Seq([table.merged(axes.steps).veiled().shaped(Form.ARRAY), axes, axes], is_tuple=True)


def _inverse(call: Call, table: Table) -> Value:
    return table.copy() if table.is_summary else unseen_call(call, "numpy.linalg.inv")


def _permutation_importance(call: Call) -> Value:
    table = call.table(1, "X")
    return _relevance(call.passing(), table) if table else Unknown()


_LEARNING = {name: row for name, row in effects.FUNCTIONS.items() if row.learns}
# Names that other packages use for other things.
_VAGUE = {"scale": "sklearn", "normalize": "sklearn", "whiten": "scipy", "softmax": "scipy"}

FUNCTIONS: dict[str, FunctionHandler] = {
    **named("boxcox yeojohnson", on_table(_box_cox), "scipy"),
    **{f"*.{name}": _learning(name, row) for name, row in _LEARNING.items() if name not in _VAGUE},
    **{f"{package}.{name}": _learning(name, _LEARNING[name]) for name, package in _VAGUE.items()},
    **named("f_classif f_regression r_regression chi2", on_table(_relevance), "sklearn"),
    **named("mutual_info_classif mutual_info_regression", on_table(_relevance), "*"),
    **named("ttest_ind f_oneway pearsonr spearmanr mannwhitneyu", on_table(_relevance), "scipy"),
    **named("eig eigh", on_table(_decomposition), "numpy"),
    **named("numpy.svd scipy.svds", on_table(_singular_values)),
    **named("inv pinv sqrtm", on_table(_inverse), "numpy"),
    "*.permutation_importance": _permutation_importance,
    "numpy.histogram": on_table(_histogram),
    "numpy.histogram_bin_edges": on_table(_edges),
    "numpy.norm": on_table(_norm),
    "pandas.cut": on_table(_cut),
    "pandas.get_dummies": on_table(_dummies),
    "pandas.qcut": on_table(_quantile_cut),
    "scipy.fit": on_table(_fitted_distribution),
    "scipy.zmap": _against,
    "sklearn.binarize": element_wise(Kind.BOUNDS),
    "sklearn.label_binarize": on_table(_by_classes),
}
