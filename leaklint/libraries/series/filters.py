"""Filters and decompositions: SciPy, statsmodels, PyWavelets, PyEMD, vmdpy and their kin."""

from __future__ import annotations

import ast
from math import inf
from typing import TYPE_CHECKING

from leaklint.domain.derivation import Motion
from leaklint.domain.marks import MarkKind
from leaklint.domain.site import Site
from leaklint.domain.symbols import Loop, Value
from leaklint.domain.tables import Form, Table
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.deriving import moved
from leaklint.flow.data.unseen import unseen_call
from leaklint.flow.python.operators import binary
from leaklint.flow.values import LibraryObject, Seq, Slice, Unknown
from leaklint.libraries.handlers import FunctionHandler, named
from leaklint.libraries.series.shifts import is_along_rows, is_one_series

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

_SIGNAL = ("x", "data", "input", "endog", "signal", "S", "f", "a", "volume", "im", "X")
_BOTH_WAYS = (-inf, inf)
_EMPIRICAL_METHODS = ("emd", "eemd", "ceemdan")
_FILTER = "two-sided filter"


def _unscaled(call: Call, table: Table) -> Table:
    """A filter learns nothing, but nor are its results the raw columns."""
    return table.recomputed().plus(call.m.mark(MarkKind.REWORKED, call.site))


def _two_sided(call: Call, table: Table, name: str) -> Table:
    if not table.holds_rows or table.is_row:
        return _unscaled(call, table).veiled()
    return moved(call.m, _unscaled(call, table), call.site, Motion.SMOOTH, _BOTH_WAYS, name)


def _trailing(call: Call, table: Table) -> Table:
    values, span = _unscaled(call, table), (-inf, 0)
    return moved(call.m, values, call.site, Motion.ROLL, span, "filter", is_placed=False)


def _filter(data_at: int, axis_at: int | None, *, is_causal: bool = False) -> FunctionHandler:
    def handle(call: Call) -> Value:
        # `filtfilt(*butter(3, 0.1), load)`
        is_last = call.is_open and data_at > 0 and call.args
        table = peek(call.m, call.args[-1] if is_last else call.arg(data_at, *_SIGNAL))
        axis = 0 if call.m.ledger.timeline.column_by_column else call.arg(axis_at, "axis")
        if table is None or not is_along_rows(table, axis):
            return unseen_call(call)
        # `origin` moves the window off the row's own, as far as wholly before it.
        is_trailing = is_causal or call.arg(None, "origin") not in (None, 0)
        result = _trailing(call, table) if is_trailing else _two_sided(call, table, _FILTER)
        return result.shaped(Form.ARRAY)

    return handle


def _convolve(call: Call) -> Value:
    """Only the mode "same" centres the kernel. With any other, it depends on the padding."""
    is_centred = call.arg(2, "mode") == "same"
    return _filter(0, None, is_causal=not is_centred)(call)


class Components(LibraryObject):
    """The modes, bands or parts of a series. Each of them has the rows of that series."""

    def __init__(self, table: Table) -> None:
        self.table = table

    def _one(self) -> Table:
        return self.table.recomputed().veiled()

    def attribute(self, m: Machine, name: str, site: Site) -> Value:
        if name == "observed":
            return self.table.derived(lambda made: None)
        return Unknown() if name in ("shape", "size", "ndim") else self._one()

    def item(self, m: Machine, key: Value, site: Site) -> Value:
        keys = key.items if isinstance(key, Seq) and key.is_tuple and key.items else [key]
        table = self.table
        if len(keys) > 1 and isinstance(
            rows := m.library.table_item(m, table, keys[1], site), Table
        ):
            table = rows
        return Components(table) if isinstance(keys[0], Slice) else Components(table)._one()

    def method(self, call: Call, name: str) -> Value:
        if name.startswith("plot"):
            return Unknown()
        if name == "get_imfs_and_residue":
            return Seq([self, self._one()], is_tuple=True)
        return self if name in ("fit", "copy", "astype", "tolist") else self._one()

    def operate(self, m: Machine, node: ast.AST, operands: list[Value], site: Site) -> Value:
        values = [self._one() if operand is self else operand for operand in operands]
        if isinstance(node, ast.operator) and not any(isinstance(v, Seq) for v in values):
            return binary(m, node, values[0], values[1], site)
        return self

    def each(self, m: Machine, loop: Loop) -> Value:
        return self._one()

    def unpack(self, m: Machine, count: int) -> list[Value] | None:
        return [self._one() for _ in range(count)]

    def as_table(self, m: Machine) -> Table | None:
        return self._one()


def _decomposed(call: Call, name: str) -> Components | None:
    table = call.table(0, *_SIGNAL)
    if table is None or not table.holds_rows or table.is_row:
        return None
    return Components(_two_sided(call, table, name).shaped(Form.ARRAY))


def _decomposition(name: str) -> FunctionHandler:
    return lambda call: _decomposed(call, name) or unseen_call(call)


def _seasonal(call: Call) -> Value:
    parts = _decomposed(call, "seasonal decomposition")
    if parts is None or call.arg(None, "two_sided") not in (None, True):
        return unseen_call(call)
    return Components(parts.table.shaped(Form.SERIES))


def _wavelets(call: Call) -> Value:
    table = peek(call.m, call.arg(0, *_SIGNAL))
    if table is None or not is_along_rows(table, call.arg(None, "axis")):
        return unseen_call(call)
    return _decomposition("wavelet decomposition")(call)


def _spectrum(call: Call) -> Value:
    table = peek(call.m, call.arg(0, *_SIGNAL))
    if table is None or not is_along_rows(table, call.arg(2, "axis", "dim")):
        return unseen_call(call)
    return _decomposition("Fourier transform")(call)


def _rebuilt(call: Call) -> Value:
    """`waverec`, `idwt` and `threshold` give back what the bands were computed from."""
    bands = [item for arg in call.args[:2] for item in getattr(arg, "items", [arg])]
    table = next((t for band in bands if (t := peek(call.m, band)) and t.holds_rows), None)
    return table.shaped(Form.ARRAY) if table else unseen_call(call)


def _variational(call: Call) -> Value:
    modes = _decomposed(call, "variational mode decomposition")
    return Seq([modes, Unknown(), Unknown()], is_tuple=True) if modes else unseen_call(call)


def _continuous_wavelets(call: Call) -> Value:
    bands = _wavelets(call)
    return Seq([bands, Unknown()], is_tuple=True) if isinstance(bands, Components) else bands


def _gradient(call: Call) -> Value:
    table = peek(call.m, call.arg(0, "f"))
    if table is None or not is_along_rows(table, call.arg(None, "axis")):
        return unseen_call(call)
    slope = table.recomputed().shaped(Form.ARRAY)
    return moved(call.m, slope, call.site, Motion.SMOOTH, (-1, 1), "central difference")


class Kalman(LibraryObject):
    """`filter` reads each row and those before it, where `smooth` reads them all."""

    def method(self, call: Call, name: str) -> Value:
        table = call.table(0, "X") if name in ("filter", "smooth") else None
        if table is None or not table.holds_rows:
            return self if name == "em" else unseen_call(call)
        is_causal = name == "filter"
        state = _trailing(call, table) if is_causal else _two_sided(call, table, "Kalman smoother")
        return Seq([state.shaped(Form.ARRAY), Unknown()], is_tuple=True)


class Spline(LibraryObject):
    """A smoothing spline. It is read at the rows that it was fitted to, or at some of them."""

    def __init__(self, table: Table) -> None:
        self.table = table

    def call(self, call: Call) -> Value:
        return self.table.shaped(Form.ARRAY)


def _spline(call: Call) -> Value:
    table = peek(call.m, call.arg(1, "y"))
    positions = peek(call.m, call.arg(0, "x"))
    is_along_time = positions is not None and positions.form is Form.INDEX
    if not (table and is_one_series(table) and is_along_time) or call.arg(None, "s") == 0:
        return unseen_call(call)
    return Spline(_two_sided(call, table, "smoothing spline"))


class Decomposer(LibraryObject):
    """`EMD()` and its kin, which are given the series later."""

    def __init__(self, name: str, *, takes_a_batch: bool = False) -> None:
        self.name, self.takes_a_batch = name, takes_a_batch
        self.last: Components | None = None

    def call(self, call: Call) -> Value:
        if self.takes_a_batch:
            # pyts takes a row for each series, and gives each row's components.
            table = peek(call.m, call.arg(0, *_SIGNAL))
            parts = _decomposed(call, self.name) if table and is_one_series(table) else None
            return Seq([parts]) if parts else unseen_call(call)
        self.last = _decomposed(call, self.name)
        return self.last or unseen_call(call)

    def method(self, call: Call, name: str) -> Value:
        if name in (*_EMPIRICAL_METHODS, "fit_transform", "transform"):
            return self.call(call)
        return self.last.method(call, name) if self.last and name.startswith("get_") else Unknown()


def decomposed_by_method(call: Call, name: str) -> Components | None:
    """`thing.eemd(series)`, whatever `thing` is."""
    is_known = name in _EMPIRICAL_METHODS and peek(call.m, call.arg(0))
    return _decomposed(call, "empirical mode decomposition") if is_known else None


def _empirical(call: Call) -> Value:
    name = "empirical mode decomposition"
    return (_decomposed(call, name) if call.args and peek(call.m, call.args[0]) else None) or (
        Decomposer(name)
    )


def _singular_spectrum(call: Call) -> Value:
    return Decomposer("singular spectrum analysis", takes_a_batch=True)


def _smoothed(call: Call) -> Value:
    table = peek(call.m, call.arg(0, *_SIGNAL))
    return _two_sided(call, table, _FILTER) if table and table.holds_rows else unseen_call(call)


FUNCTIONS: dict[str, FunctionHandler] = {
    **named("savgol_filter", _filter(0, 5), "scipy"),
    **named("gaussian_filter1d uniform_filter1d", _filter(0, 2), "scipy"),
    **named("medfilt wiener gaussian_filter uniform_filter", _filter(0, None), "scipy"),
    **named("median_filter hilbert", _filter(0, None), "scipy"),
    "scipy.filtfilt": _filter(2, 3),
    "scipy.sosfiltfilt": _filter(1, 2),
    "scipy.lfilter": _filter(2, 3, is_causal=True),
    "scipy.sosfilt": _filter(1, 2, is_causal=True),
    **named("numpy.convolve scipy.fftconvolve", _convolve),
    "statsmodels.seasonal_decompose": _seasonal,
    **named("STL MSTL", _seasonal, "statsmodels"),
    **named("hpfilter cffilter", _decomposition(_FILTER), "statsmodels"),
    **named("bkfilter lowess", _smoothed, "statsmodels"),
    **named("wavedec dwt swt mra", _wavelets, "pywt"),
    **named("waverec idwt iswt threshold", _rebuilt, "pywt"),
    # Projects often carry their own copies of these.
    **named("EMD EEMD CEEMDAN", _empirical, "*"),
    **named("emd eemd ceemdan", _decomposition("empirical mode decomposition"), "pyeemd"),
    **named("fft rfft", _spectrum, "numpy"),
    **named("ifft irfft", _rebuilt, "numpy"),
    "skimage.denoise_wavelet": _filter(0, None),
    **named("sift ensemble_sift mask_sift", _decomposition("empirical mode decomposition"), "emd"),
    "*.VMD": _variational,
    "numpy.gradient": _gradient,
    "pykalman.KalmanFilter": lambda call: Kalman(),
    **named("SingularSpectrumAnalysis SSA", _singular_spectrum, "pyts"),
    "pywt.cwt": _continuous_wavelets,
    **named("UnivariateSpline make_smoothing_spline", _spline, "scipy"),
}
