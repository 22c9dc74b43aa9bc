"""Making steps: statistics, tallies and lists of categories."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

from leaklint.domain.rows import Equal
from leaklint.domain.site import Site
from leaklint.domain.steps import Kind, Step
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Column, Table, statistic
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek, vague_origin
from leaklint.flow.data.scoring import note_ranking
from leaklint.flow.values import Seq
from leaklint.libraries.handlers import named

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

STATISTICS: dict[str, Kind | None] = {
    **named("mean median mode std var min max quantile percentile sum describe", Kind.STATISTIC),
    **named("nanmean nanmedian nanstd nanvar nanmin nanmax nansum average", Kind.STATISTIC),
    **named("nanquantile nanpercentile amin amax ptp mad iqr stdev pstdev", Kind.STATISTIC),
    **named("variance fmean trim_mean median_abs_deviation reduce_mean reduce_std", Kind.STATISTIC),
    **named("reduce_min reduce_max", Kind.STATISTIC),
    **named("value_counts bincount", Kind.FREQUENCY),
    **named("corr corrcoef", Kind.FILTER),
    **named("corrwith", Kind.SELECT),
    **named("cov", Kind.PROJECT),
    # These describe a table's shape or health. What they decide is not taken for learning.
    **named("count nunique n_unique any all skew kurt kurtosis sem count_nonzero", None),
    **named("idxmax idxmin argmax argmin prod memory_usage null_count", None),
}
_RANKING = frozenset({"max", "min", "argmax", "argmin", "idxmax", "idxmin"})


def learn(call: Call, kind: Kind, table: Table, maker: str) -> Step:
    """A step that learns from `table`, at this call."""
    step = call.m.new_step(kind, table.rows, call.site)
    step.maker = maker
    step.inputs = table.steps
    step.of = table.blended().origins.union(table.columns)
    step.group_keys = table.group_keys or _picked_group(table)
    step.data = call.node_of(0)
    return step


def _picked_group(table: Table) -> frozenset[Hashable] | None:
    """The rows that share one value, as a loop over the distinct values picks them."""
    cut, side = (table.rows[0].cut, table.rows[0].side) if table.rows else (None, None)
    if cut and isinstance(side, Equal) and side.holds and isinstance(side.value, Table):
        return cut.columns
    return None


def learned_in_place(call: Call, kind: Kind, table: Table, maker: str) -> Table:
    """A function that learns from a table and applies the result to it at once."""
    if table.is_row or not table.rows:
        return table.copy()
    return table.plus(learn(call, kind, table, maker).bit)


def lent_step(call: Call, kind: Kind, table: Table, maker: str, *, is_method: bool = False) -> int:
    """A step that stays apart from any rows until something applies it."""
    step = learn(call, kind, table, maker)
    if is_method:
        step.data = call.receiver_node
    call.m.unapplied |= step.bit
    return step.bit


def runs_along_rows(axis: Value) -> bool:
    """Whether a reduction over this axis mixes rows."""
    if isinstance(axis, Seq):
        return 0 in axis.items
    return axis in (None, 0, "index", "rows")


def summarise(call: Call, table: Table, name: str, axis: Value, *, is_method: bool) -> Table:
    m = call.m
    if table.is_row or (table.rows and not runs_along_rows(axis)):
        return table.merged().shaped("series")
    if name in _RANKING and table.is_summary:
        note_ranking(m, table.steps, call.site)
    kind, source = STATISTICS[name], table.blended()
    counts_a_mask = bool(table.condition) and table.group_keys is None
    if kind is None or not table.rows or counts_a_mask:
        keeps = table.is_summary or not table.rows
        return statistic(source.steps if keeps else source.steps & m.steps_of(Kind.PREDICTION))
    other = peek(m, call.arg(0 if is_method else 1))
    if kind is Kind.FILTER and other is not None and other.holds_rows:
        kind = Kind.SELECT
    bit = lent_step(call, kind, table, name, is_method=is_method)
    if name.endswith(("quantile", "percentile")):
        m.steps[-1].maker = "quartile" if _asks_quartiles(call) else name
    return statistic(source.steps | bit, source.origins)


def _asks_quartiles(call: Call) -> bool:
    values = [v for arg in call.values() for v in (arg.items if isinstance(arg, Seq) else [arg])]
    return any(value in (0.25, 0.75, 25, 75) for value in values)


def summary_table(columns: dict[Hashable, Column], rest: Column | None) -> Table:
    """Statistics by group. They have rows of their own, should they be used as data."""
    table = Table((vague_origin(),), rest, columns)
    table.is_summary = True
    return table


def _holds_words(m: Machine, table: Table) -> bool:
    return bool(table.steps & m.steps_of(Kind.WORDS))


def tally(m: Machine, table: Table, site: Site) -> int:
    if not table.holds_rows:
        return table.steps
    kind = Kind.VOCABULARY if _holds_words(m, table) else Kind.FREQUENCY
    return lent_step(Call(m, site, []), kind, table, "count")


def distinct(m: Machine, values: Value, site: Site) -> Value:
    table = peek(m, values)
    if table is None or not table.holds_rows:
        return values
    if table.form == "index" or table.is_row:
        return table.copy()
    kind = Kind.VOCABULARY if _holds_words(m, table) else Kind.CODES
    bit = lent_step(Call(m, site, []), kind, table, "unique")
    # Which values occur matters only once their positions become codes.
    m.steps[-1].aligned = kind is Kind.CODES
    return statistic(bit)
