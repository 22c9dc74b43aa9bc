"""Accounting for every later use of each value that a change alters.

A rewrite says which values it alters, and in which aspects. Whatever the rewrite, each use that
they reach must be a known one (`known_uses.py`), and have none of the needs that are listed here.
"""

import ast

from leaklint.fixes.change import Altered, Aspect, Change, require
from leaklint.fixes.code.call_effects import TRANSFORMS
from leaklint.fixes.code.columns import column_names, dropped_columns, is_column_key
from leaklint.fixes.code.imports import imports_of, package_of
from leaklint.fixes.code.networks import has_network_of_set_width
from leaklint.fixes.code.program import Program, remembered
from leaklint.fixes.code.spreading import PREDICTING, PRINTING, Reached, spread
from leaklint.fixes.code.syntax import (
    SCORING,
    Position,
    argument,
    arguments,
    assigned_name,
    called,
    is_constant,
    is_everything,
    keyword,
    name_of,
    receiver,
    root,
    start,
)
from leaklint.fixes.code.table_types import type_of
from leaklint.fixes.code.variables import definition, value_of
from leaklint.fixes.code.written_sizes import written_number, written_position, written_size
from leaklint.fixes.engine.fitted_models import asks_for_many_columns, has_set_width
from leaklint.fixes.engine.known_uses import FEWEST_ROWS, Use, judge_use
from leaklint.fixes.engine.surroundings import Surroundings, is_size
from leaklint.fixes.steps.splits import as_split

_TAKING_A_SIZE = frozenset({"sample", "split", "train_test_split", "choice", "resample"})
_RESHAPING = frozenset({"reshape", "view", "resize"})
_READING_LABELS = frozenset(
    """index at idxmax idxmin reindex sort_index iterrows itertuples items iteritems to_dict to_csv
    to_json set_index""".split()  # noqa: SIM905
)
_ALIGNING = frozenset(
    """concat DataFrame Series crosstab join merge assign insert align update combine_first where
    mask fillna groupby corr corrwith dot add sub mul div eq ne equals compare""".split()  # noqa: SIM905
)
_TAKING_ANY_TABLE = {*PRINTING, *PREDICTING, *TRANSFORMS, "len", "fit", "score", "train_test_split"}
_OF_A_MODEL = {*PREDICTING, "fit", "score", "evaluate"}
_NEEDING_A_RANGE = frozenset(
    """log log2 log10 log1p sqrt boxcox boxcox1p logit arcsin arccos power cut digitize bincount
    to_categorical one_hot take mean_squared_log_error""".split()  # noqa: SIM905
)
_FEEDING_A_NETWORK = frozenset(
    """fit tensor Tensor FloatTensor as_tensor from_numpy from_tensor_slices cross_val_score
    cross_val_predict cross_validate""".split()  # noqa: SIM905
)
_COMPARING = frozenset({"allclose", "array_equal", "equals", "isclose"})
_STACKING = frozenset({"vstack", "append", "extend"})
_BY_WORD = frozenset({"vocabulary_", "word_index", "index_word", "word_counts"})
_REFUSING_NEGATIVES = ("chi2", "MultinomialNB", "ComplementNB", "NMF", "LatentDirichletAllocation")
_DEPENDING = {
    Aspect.LENGTH: "the number of rows",
    Aspect.INDEX: "the index",
    Aspect.TYPE: "the type of the table",
    Aspect.COLUMNS: "the number of columns",
    Aspect.ROWS: "the choice of rows",
    Aspect.RANGE: "the range of the values",
}


def account_for_later_uses(program: Program, change: Change) -> None:
    likely, unlikely = (
        _dependent_use(program, change, [one for one in change.altered if one.is_likely == how])
        for how in (True, False)
    )
    require(not likely, likely)
    change.is_unsafe_unless(not unlikely, unlikely.replace(" would ", " may ", 1))


def _dependent_use(program: Program, change: Change, altered: list[Altered]) -> str:
    reached = spread(program, altered)
    if not reached:
        return ""
    uses = _Uses(program, change, [node for node, _ in reached])
    tests = {
        Aspect.LENGTH: uses.needs_length,
        Aspect.INDEX: uses.needs_index,
        Aspect.TYPE: uses.needs_type,
        Aspect.COLUMNS: uses.needs_columns,
        Aspect.ROWS: uses.needs_rows,
        Aspect.RANGE: uses.needs_range,
    }
    unknown = ""
    for node, how in reached:
        for aspect in how.aspects:
            if uses.is_asserted(node) or tests[aspect](node, how):
                return (
                    f"{_DEPENDING[aspect]} would change, and {_quoted(program, node)} depends on it"
                )
            use = Use.SURE if unknown else judge_use(program, uses, node, aspect)
            if use is not Use.SURE:
                doubt = (
                    f"{_DEPENDING[aspect]} would change, and {_quoted(program, node)} may need it"
                )
                # It takes unusual data to show another range, or other rows.
                if use is Use.LIKELY or aspect in (Aspect.RANGE, Aspect.ROWS):
                    change.risks.append(doubt)
                else:
                    unknown = doubt
    return unknown


def _quoted(program: Program, node: ast.expr) -> str:
    code = program.text(program.statement(node)).partition("\n")[0]
    return f"`{code}`" if len(code) <= 60 else f"`{code[:57]}...`"


class _Uses(Surroundings):
    """Each test is of what the code right around an altered expression does with it."""

    def __init__(self, program: Program, change: Change, reached: list[ast.expr]) -> None:
        super().__init__(program, reached)
        self._change = change
        self._first = min(start(altered.node) for altered in change.altered)

    def is_asserted(self, node: ast.expr) -> bool:
        """Whether the program stops unless it equals something that stays as it was."""
        program, up = self._program, self.user(node)
        if not isinstance(up, ast.Compare | ast.Call):
            return False
        statement = program.statement(node)
        stops = isinstance(statement, ast.If) and isinstance(statement.body[-1], ast.Raise)
        is_check = stops or isinstance(statement, ast.Assert)
        if isinstance(up, ast.Compare) and is_check:
            is_any = isinstance(up.ops[0], ast.Gt) and is_constant(up.comparators[0], 0)
            return not is_any and bool(self.partners(node))
        is_test = called(up).startswith("assert") or (is_check and called(up) in _COMPARING)
        return is_test and any(not _is_module(program, one) for one in self.partners(node))

    def _meets_other_table(self, node: ast.expr, keywords: tuple[str, ...]) -> bool:
        """A table that is not altered along with it has to go on matching it in size."""
        program, up = self._program, self.user(node)
        if isinstance(up, ast.Subscript | ast.Assign):  # a key, which may be a mask
            return any(
                type_of(program, one) not in ("", "stream") and not is_column_key(program, one)
                for one in self.partners(node)
                if isinstance(up, ast.Assign) and type_of(program, node)
            )
        no_tables = [dropped_columns(up)] if isinstance(up, ast.Call) else []
        no_tables += [receiver(up)] * (called(up) in _OF_A_MODEL)
        return any(
            one not in no_tables
            and getattr(program.parents[one], "arg", None) in (None, *keywords)
            and type_of(program, one) not in ("", "stream")
            and not isinstance(one, ast.Attribute)
            for one in self.partners(node)
        )

    def needs_rows(self, node: ast.expr, _: Reached) -> bool:
        """`y_test.loc[17]`."""
        key = getattr(self.user(node), "slice", None)
        is_by_label = getattr(node, "attr", "") in ("loc", "at")
        return is_by_label and written_position(self._program, key or node) > 0

    def _is_compared(self, node: ast.expr, least: int) -> bool:
        """`len(X_test) == 75`, or `X.shape == (200, 31)`."""
        program = self._program
        others = self.partners(node) if isinstance(self.user(node), ast.Compare) else []
        return is_size(node) and any(
            written_number(program, one) >= least or "len(" in program.text(one) for one in others
        )

    def _dimensions(self, call: ast.Call, node: ast.expr) -> list[ast.expr]:
        given = [one for one in arguments(call) if one is not node]
        return getattr(value_of(self._program, given[0]), "elts", given) if given else []

    def needs_length(self, node: ast.expr, _: Reached) -> bool:
        program, up = self._program, self.user(node)
        sizes = [written_size(program, one) for one in self.partners(node)]
        if isinstance(up, ast.Subscript) and up.value is node:
            rows = up.slice.elts[0] if isinstance(up.slice, ast.Tuple) else up.slice
            sizes += [] if is_column_key(program, rows) else [written_position(program, rows)]
        elif isinstance(up, ast.Call) and called(up) in _RESHAPING:
            sizes += (written_number(program, one) for one in self._dimensions(up, node)[:1])
        elif isinstance(up, ast.Call) and called(up) in _TAKING_A_SIZE:
            given = (one for one in arguments(up) if one is not keyword(up, "random_state"))
            sizes += (written_number(program, one) for one in given)
        if called(up) not in _STACKING and not is_size(node):
            if self._meets_other_table(node, ("x", "y", "index", "c", "hue")):
                return True
        return max(sizes, default=0) >= FEWEST_ROWS or self._is_compared(node, FEWEST_ROWS)

    def needs_index(self, node: ast.expr, _: Reached) -> bool:
        program, up = self._program, self.user(node)
        if isinstance(up, ast.Attribute):
            around = program.parents[up]
            if up.attr == "reset_index" and isinstance(around, ast.Call):
                return not is_constant(keyword(around, "drop"), True)
            if up.attr == "drop" and isinstance(around, ast.Call):
                return dropped_columns(around) is None
            return up.attr in _READING_LABELS and getattr(around, "arg", "") != "index"
        if isinstance(up, ast.Subscript) and up.value is node:
            rows = up.slice.elts[0] if isinstance(up.slice, ast.Tuple) else up.slice
            indexer = getattr(node, "attr", "")
            is_by_position = indexer == "iloc" or (indexer != "loc" and isinstance(rows, ast.Slice))
            is_mask = isinstance(value_of(program, rows), ast.Compare | ast.BinOp | ast.UnaryOp)
            is_own_mask = is_mask and self.is_derived(rows)
            if not (is_by_position or is_everything(rows) or is_own_mask):
                if not is_column_key(program, rows):
                    return True
        if isinstance(up, ast.Call) and called(up) not in _ALIGNING:
            if package_of(program, up) not in ("statsmodels", "seaborn"):
                return False
        return any(map(self._may_have_index, self.partners(node)))

    def _may_have_index(self, node: ast.expr) -> bool:
        program = self._program
        value = value_of(program, node)
        if _is_module(program, node) or isinstance(
            value, ast.Constant | ast.JoinedStr | ast.Lambda
        ):
            return False
        return type_of(program, node) not in ("array", "vector", "list") and not is_column_key(
            program, node
        )

    def needs_type(self, node: ast.expr, _: Reached) -> bool:
        match up := self.user(node):
            case ast.Call():
                return called(up) not in _TAKING_ANY_TABLE and not self._program.functions(
                    called(up)
                )
            case ast.Attribute(attr=name):
                return name != "shape"
            case ast.Assign(targets=targets):
                return any(isinstance(target, ast.Subscript) for target in targets)
        return not isinstance(up, ast.Expr | ast.Return | ast.Tuple | ast.FormattedValue)

    def needs_columns(self, node: ast.expr, how: Reached) -> bool:
        program, up = self._program, self.user(node)
        named = None
        if getattr(node, "attr", "") in _BY_WORD and isinstance(up, ast.Subscript):
            return not self.is_derived(up.slice)
        if getattr(up, "attr", "") == "inverse_transform":  # an unseen category comes back as None
            return "OneHotEncoder" in program.calls_by_name
        is_sideways = isinstance(up, ast.List | ast.Tuple) and called(self.user(up)) != "vstack"
        is_any = called(up) in _TAKING_ANY_TABLE or called(up).endswith(SCORING)
        if not (is_sideways or is_any or is_size(node) or isinstance(up, ast.Assign)):
            if self._meets_other_table(node, ("index", "columns", "feature_names")):
                return True
        if isinstance(up, ast.Subscript) and up.value is node and isinstance(up.ctx, ast.Load):
            key = up.slice.elts[-1] if isinstance(up.slice, ast.Tuple) else up.slice
            named = column_names(program, key)
            is_listing = (
                called(node).startswith("get_feature_names")
                or getattr(node, "attr", "") == "columns"
            )
            if named is None and (key is not up.slice or is_listing):
                if written_position(program, key):
                    return True
        elif isinstance(up, ast.Attribute) and up.attr == "columns":
            given = getattr(program.parents[up], "value", None)
            return isinstance(up.ctx, ast.Store) and bool(given and written_size(program, given))
        elif isinstance(up, ast.Call):
            named = column_names(program, dropped_columns(up))
            if self._call_needs_columns(up, node, how):
                return True
        elif isinstance(up, ast.BinOp):
            if any(written_size(program, one) > 1 for one in self.partners(node)):
                return True
        # A name that the code had not used before the step is one that the step made.
        known = _first_as_names(program)
        made = (name for name in named or () if known.get(name, (0, 0)) > self._first)
        return any(made) or self._is_compared(node, 2)

    def _call_needs_columns(self, call: ast.Call, node: ast.expr, how: Reached) -> bool:
        program, name = self._program, called(call)
        if name in _RESHAPING:
            return any(written_number(program, one) > 1 for one in self._dimensions(call, node)[1:])
        if name == "DataFrame":
            listed = argument(call, 2, "columns")
            return listed is not None and not self.is_derived(listed)
        if name in ("fit", "fit_transform") and node is not call.func:
            is_modest = not asks_for_many_columns(program, call)
            self._change.is_unsafe_unless(is_modest, "a later step may ask for too many columns")
            if how.goes_on and has_set_width(program, self, call):
                return True
        is_input = name in _FEEDING_A_NETWORK and node is not call.func
        return is_input and has_network_of_set_width(program)

    def _refuses_negatives(self, call: ast.Call, node: ast.expr) -> bool:
        """The training rows keep their range, but a fit may be given others."""
        program, name = self._program, called(call)
        # Within a pipeline, a function or a Box-Cox transform may meet them.
        is_hidden = "FunctionTransformer" in program.calls_by_name or "box-cox" in program.strings
        if is_hidden and (name in PREDICTING or name.endswith((*SCORING, "fit", "_predict"))):
            return node is not call.func
        if name not in ("fit", "fit_transform", "cross_val_score", "transform"):
            return name in _REFUSING_NEGATIVES
        subject = value_of(program, receiver(call) or argument(call, 0) or call)
        split = as_split(program, definition(program, name_of(node), program.statement(node)))
        is_training = split is not None and name_of(node) in split.targets[::2]
        refusing = _REFUSING_NEGATIVES[-2:] if name == "transform" else _REFUSING_NEGATIVES
        return not is_training and any(word in program.text(subject) for word in refusing)

    def needs_range(self, node: ast.expr, how: Reached) -> bool:
        program = self._program
        match up := self.user(node):
            case ast.Call() if called(up) in ("map", "astype") and node is up.func:
                how_to = value_of(program, argument(up, 0) or up)
                return isinstance(how_to, ast.Dict) or "uint" in program.text(how_to)
            case ast.Call():
                if called(up) == "inverse_transform":  # which only an encoder of categories refuses
                    return node is not up.func and "OrdinalEncoder" in program.calls_by_name
                return called(up) in _NEEDING_A_RANGE or self._refuses_negatives(up, node)
            case ast.Subscript(slice=key):
                return key is node and not isinstance(node, ast.Compare | ast.BinOp | ast.UnaryOp)
            case ast.BinOp(op=ast.Pow(), right=power):
                return not written_number(program, power)
            case ast.BinOp(op=ast.Div(), right=divisor):
                return divisor is node and how.columns is not None
        return any(isinstance(around, ast.Assert) for around in program.ancestors(node)) and (
            getattr(up, "attr", "") not in ("shape", "columns") and called(up) != "len"
        )


@remembered
def _first_as_names(program: Program) -> dict[str, Position]:
    """Where each string first stands, unless as a value: the `"Ulm"` of `df["city"] == "Ulm"`."""
    found: dict[str, Position] = {}
    for node, up in program.parents.items():
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            is_value = isinstance(up, ast.Compare) or (
                isinstance(up, ast.Assign) and not assigned_name(up)
            )
            if not is_value:
                found[node.value] = min(start(node), found.get(node.value, start(node)))
    return found


def _is_module(program: Program, node: ast.expr) -> bool:
    return bool(imports_of(program, name_of(root(node)))) and not isinstance(node, ast.Call)
