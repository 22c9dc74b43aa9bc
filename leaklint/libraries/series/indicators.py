"""Technical indicators of `ta`, `pandas_ta` and TA-Lib: each reads its row and those before."""

from __future__ import annotations

from functools import partial
from math import inf
from typing import TYPE_CHECKING

from leaklint.domain.derivation import Motion, together
from leaklint.domain.marks import MarkKind
from leaklint.domain.site import Site
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Column, Form, Table, blend
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.deriving import computed, moved
from leaklint.flow.values import LibraryObject, Unknown
from leaklint.libraries.handlers import FunctionHandler
from leaklint.libraries.series.shifts import shifted

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

PACKAGES = frozenset({"ta", "pandas_ta", "talib", "finta"})
_PRICES = ("open", "high", "low", "close", "volume", "real", "open_")
_OF_ONE_ROW = frozenset(
    """avgprice medprice typprice wclprice bop hl2 hlc3 ohlc4 wcp add sub mult div ln log10 exp sqrt
    sin cos tan ceil floor""".split()  # noqa: SIM905
)
# Their row's own close has no part in them, or their parts are shifted by their arguments.
_NOT_OF_OWN_CLOSE = (
    *("atr", "natr", "trange", "true_range", "average_true_range", "averagetruerange"),
    *("adx", "dx", "plus_d", "minus_d", "psar", "ichimoku", "donchian", "keltner", "kc", "dpo"),
    *("vortex", "pivot"),
)


def _indicator(call: Call, inputs: list[Table], name: str, *, centres: bool = False) -> Table:
    """`centres` is for `pandas_ta`, whose detrended price is centred unless told otherwise."""
    m, name = call.m, name.lower()
    column = blend(table.blended() for table in inputs)
    steps = column.steps | m.mark(MarkKind.REWORKED, call.site)
    made = together([table.derivation() for table in inputs])
    table = inputs[0].holding(Column(steps, object(), column.origins, (), made))
    if name in _OF_ONE_ROW or table.is_row:
        return computed(m, table, call.site).shaped(Form.SERIES)
    if name == "dpo" and centres and not _turns_off_centring(call):
        return moved(m, table, call.site, Motion.SMOOTH, (-inf, inf), "centred indicator")
    is_placed = not name.startswith(_NOT_OF_OWN_CLOSE)
    table = moved(m, table, call.site, Motion.ROLL, (-inf, 0), "indicator", is_placed=is_placed)
    return shifted(call, table, call.arg(None, "offset", default=0)).shaped(Form.SERIES)


def _turns_off_centring(call: Call) -> bool:
    return call.arg(None, "centered") is False or call.arg(None, "lookahead") is False


class Indicator(LibraryObject):
    """An object of `ta`, or a tuple of TA-Lib's: each of its outputs reads the same rows."""

    def __init__(self, table: Table) -> None:
        self.table = table

    def method(self, call: Call, name: str) -> Value:
        return self.table.recomputed()

    def item(self, m: Machine, key: Value, site: Site) -> Value:
        return self.table.recomputed()

    def unpack(self, m: Machine, count: int) -> list[Value] | None:
        return [self.table.recomputed() for _ in range(count)]

    def as_table(self, m: Machine) -> Table | None:
        return self.table.recomputed()


def _inputs(call: Call) -> list[Table]:
    given = [*call.args[:1], *(call.kwargs[name] for name in _PRICES if name in call.kwargs)]
    tables = [call.m.as_table(value) for value in given]
    tables += [peek(call.m, value) for value in call.args[1:]]
    return [table for table in tables if table and table.holds_rows]


def _added(call: Call, frame: Table, columns: list[Value], name: str) -> Table:
    """Columns whose names are the library's own, computed from the named ones."""
    inputs = [frame.select([key]) for key in columns if isinstance(key, str)] or [frame.uncertain()]
    return frame.with_columns({object(): _indicator(call, inputs, name, centres=True).blended()})


def _function(call: Call, package: str, name: str) -> Value:
    inputs = _inputs(call)
    if not inputs:
        return Unknown()
    if name.startswith("add_") and name.endswith(("_ta", "_ta_features")):
        inputs[0].become(_added(call, inputs[0], call.values()[1:], name))
        return inputs[0]
    table = _indicator(call, inputs, name, centres=package == "pandas_ta")
    is_class = name[:1].isupper() and not (name.isupper() and name not in _WITH_SEVERAL_OUTPUTS)
    return Indicator(table) if is_class else table


_WITH_SEVERAL_OUTPUTS = frozenset(
    {"MACD", "MACDEXT", "MACDFIX", "BBANDS", "STOCH", "STOCHF", "STOCHRSI", "AROON", "MAMA"}
)


def handler_of(name: str, package: str = "") -> FunctionHandler:
    return partial(_function, package=package, name=name)


class Accessor(LibraryObject):
    """`df.ta`, which finds the prices by their names, in any case."""

    def __init__(self, frame: Table) -> None:
        self.frame = frame

    def method(self, call: Call, name: str) -> Value:
        given = [call.kwargs[price] for price in _PRICES if price in call.kwargs]
        frame = self.frame
        known = [key for key in frame.columns if isinstance(key, str) and key.lower() == "close"]
        closes: list[Value] = [*known] if known or not frame.rest else ["close", "Close"]
        changed = _added(call, frame, given or closes, name)
        if call.arg(None, "append") is True or name in ("strategy", "study"):
            frame.become(changed)
        return frame.holding([*changed.columns.values()][-1]).shaped(Form.SERIES)
