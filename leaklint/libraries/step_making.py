"""Making steps: statistics, tallies and lists of categories."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

from leaklint.domain.marks import MarkKind
from leaklint.domain.rows import Equal
from leaklint.domain.site import Site
from leaklint.domain.steps import Kind, Learner, Step, Trait
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Column, Form, Table, statistic
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek, vague_origin
from leaklint.flow.data.scoring import note_ranking, note_summed
from leaklint.flow.data.windows import bundled
from leaklint.flow.values import Seq
from leaklint.libraries.blanks import unblanked, with_values
from leaklint.libraries.handlers import named

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

STATISTICS: dict[str, Kind | None] = {
    **named("mean median mode std var min max quantile percentile sum describe", Kind.STATISTIC),
    **named("nanmean nanmedian nanstd nanvar nanmin nanmax nansum average", Kind.STATISTIC),
    **named("nanquantile nanpercentile amin amax ptp mad iqr stdev pstdev", Kind.STATISTIC),
    **named("variance fmean trim_mean median_abs_deviation reduce_mean reduce_std", Kind.STATISTIC),
    **named("tmean tstd tvar scoreatpercentile mquantiles", Kind.STATISTIC),
    **named("reduce_min reduce_max gmean hmean boxcox_normmax yeojohnson_normmax", Kind.STATISTIC),
    **named("value_counts bincount", Kind.FREQUENCY),
    **named("corr corrcoef", Kind.FILTER),
    **named("corrwith", Kind.SELECT),
    **named("cov", Kind.PROJECT),
    # These describe a table's shape or health. What they decide is not taken for learning.
    **named("count nunique n_unique any all skew kurt kurtosis sem count_nonzero", None),
    **named("idxmax idxmin argmax argmin prod memory_usage null_count", None),
}
_RANKING = frozenset({"max", "min", "argmax", "argmin", "idxmax", "idxmin"})


def learn(call: Call, kind: Kind, table: Table, learner: Learner) -> Step:
    """A step that learns from `table`, at this call."""
    step = call.m.new_step(kind, learner, table.rows, call.site)
    step.inputs = table.steps
    step.of = table.blended().origins.union(table.columns)
    step.group_keys = table.group_keys or _picked_group(table)
    step.joins = frozenset(join for join in table.keying.joins if join.keys == step.group_keys)
    return step


def spelled(call: Call, name: str, *, is_method: bool = False) -> Learner:
    """`np.mean(X)`, or as a method `X.mean()`."""
    return Learner(name, call.receiver_node if is_method else call.node_of(0))


def _picked_group(table: Table) -> frozenset[Hashable] | None:
    """The rows that share one value, as a loop over the distinct values picks them."""
    cut, side = (table.rows[0].cut, table.rows[0].side) if table.rows else (None, None)
    if cut and isinstance(side, Equal) and side.holds and isinstance(side.value, Table):
        return cut.columns
    return None


def learned_in_place(
    call: Call, kind: Kind, table: Table, name: str, *, is_method: bool = False
) -> Table:
    """A function that learns from a table and applies the result to it at once."""
    if table.is_row or not table.rows:
        return table.copy()
    return table.plus(learn(call, kind, table, spelled(call, name, is_method=is_method)).bit)


def lent_step(call: Call, kind: Kind, table: Table, name: str, *, is_method: bool = False) -> Step:
    """A step that stays apart from any rows until something applies it."""
    table = with_values(call.m, table) if kind is Kind.STATISTIC else table
    step = learn(call, kind, table, spelled(call, name, is_method=is_method))
    call.m.unapplied |= step.bit
    return step


def runs_along_rows(axis: Value) -> bool:
    """Whether a reduction over this axis mixes rows."""
    if isinstance(axis, Seq):
        return 0 in axis.items
    return axis in (None, 0, "index", "rows")


def upright(m: Machine, table: Table) -> Table | None:
    """The table that this one is the transpose of."""
    first = m.notes.get(("transposed", table.rows))
    return first if type(first) is Table and not table.is_row else None


def summarise(call: Call, table: Table, name: str, axis: Value, *, is_method: bool) -> Table:
    m = call.m
    if table.steps & m.ledger.mask_of(MarkKind.RESIDUAL):
        note_summed(m, table.steps, call.site)
    if (first := upright(m, table)) and (axis in (1, -1, "columns") or name == "cov"):
        # `X.T.max(axis=1)` runs along the rows of `X`. So does NumPy's `cov(X.T)`.
        table, axis = (table, axis) if is_method and name == "cov" else (first, 0)
    if table.is_row or (table.rows and not runs_along_rows(axis)):
        each = table.merged().shaped(Form.SERIES)
        # `np.mean(frames, axis=0)` makes one row of all that finished loops cut from a recording.
        loop = m.ledger.timeline.innermost
        return bundled(m, each, loop.born) if loop and runs_along_rows(axis) else each
    if name in _RANKING and table.is_summary:
        note_ranking(m, table.steps, call.site)
    if name == "bincount" and call.arg(1, "weights") is not None:
        # Sums for each code, and what the codes stand for is out of sight.
        # `np.bincount(codes, weights=y)`
        return statistic(m.mark(MarkKind.UNSEEN, call.site))
    kind, source = STATISTICS[name], table.blended()
    counts_a_mask = bool(table.condition) and table.group_keys is None
    # The longest text only sets a shape: `pad_sequences(words, maxlen=max(map(len, words)))`.
    is_a_size = name == "max" and source.steps & m.ledger.mask_of(MarkKind.LENGTH)
    # Which rows there are, as in `days.index.max()`, is known before their values are.
    is_of_an_index = table.form is Form.INDEX and name in ("min", "max")
    if kind is None or not table.rows or counts_a_mask or is_a_size or is_of_an_index:
        keeps = table.is_summary or not table.rows
        return statistic(
            source.steps if keeps else source.steps & m.ledger.mask_of(MarkKind.PREDICTION)
        )
    other = peek(m, call.arg(0 if is_method else 1))
    if kind is Kind.FILTER and other is not None and other.holds_rows:
        kind = Kind.SELECT
    step = lent_step(call, kind, table, name, is_method=is_method)
    if name.endswith(("quantile", "percentile")) and _asks_quartiles(call):
        step.traits.add(Trait.QUARTILE)
    return statistic(unblanked(m, source.steps) | step.bit, source.origins)


def _asks_quartiles(call: Call) -> bool:
    values = [v for arg in call.values() for v in (arg.items if isinstance(arg, Seq) else [arg])]
    return any(value in (0.25, 0.75, 25, 75) for value in values)


def summary_table(m: Machine, columns: dict[Hashable, Column], rest: Column | None) -> Table:
    """Statistics by group. They have rows of their own, should they be used as data."""
    table = Table((vague_origin(m),), rest, columns)
    table.is_summary = True
    return table.as_loaded()


def _holds_words(m: Machine, table: Table) -> bool:
    return bool(table.steps & m.ledger.mask_of(MarkKind.WORDS))


def tally(m: Machine, table: Table, site: Site, summed: Table | None = None) -> int:
    if not table.holds_rows:
        return table.steps
    kind = Kind.VOCABULARY if _holds_words(m, table) else Kind.FREQUENCY
    step = lent_step(Call(m, site, []), kind, table, "count")
    if summed is not None and summed.holds_rows:
        # `totals[city] += price` is a statistic per group.
        step.group_keys, step.of = table.blended().origins, summed.blended().origins
    return step.bit


def distinct(m: Machine, values: Value, site: Site) -> Value:
    table = peek(m, values)
    if table is None or not table.holds_rows:
        return values
    if table.form is Form.INDEX or table.is_row:
        return table.copy()
    kind = Kind.VOCABULARY if _holds_words(m, table) else Kind.CODES
    step = lent_step(Call(m, site, []), kind, table, "unique")
    if kind is Kind.CODES:
        # Which values occur matters only once their positions become codes.
        # `for city in df.city.unique():`, as against `cities.index(city)`
        step.traits.add(Trait.ALIGNED)
    return statistic(step.bit)
