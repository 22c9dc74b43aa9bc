"""The uses of an altered value that are known to work whatever its size, index or range.

Any other use withholds a change, so an idiom that nobody thought of costs a fix and not a program.
"""

import ast
from enum import IntEnum

from leaklint.fixes.change import Aspect
from leaklint.fixes.code.call_effects import TRANSFORMS, effect_of
from leaklint.fixes.code.columns import FRAME_ATTRIBUTES, is_column_key
from leaklint.fixes.code.imports import is_library_function, package_of
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.showing import is_showing
from leaklint.fixes.code.spreading import PREDICTING, PRINTING
from leaklint.fixes.code.syntax import SCORING, argument, called, is_everything, receiver
from leaklint.fixes.code.table_types import type_of
from leaklint.fixes.code.variables import value_of
from leaklint.fixes.code.written_sizes import written_number
from leaklint.fixes.engine.surroundings import Surroundings, is_size
from leaklint.libraries.step_making import STATISTICS

_MODELLING = frozenset(
    """fit fit_resample fit_sample fit_on_texts fit_predict partial_fit train_test_split
    inverse_transform texts_to_sequences get_feature_names get_feature_names_out get_support
    get_params int float bool isinstance argmax all dump save write append ravel flatten
    """.split()  # noqa: SIM905
)
_GATHERING = frozenset(
    """concat concatenate vstack hstack column_stack extend zip enumerate range dict set tuple keys
    values get argmin argsort sort isnan isinf shape zeros_like ones_like join dropna swapaxes
    expand_dims squeeze
    """.split()  # noqa: SIM905
)
_SORTING_OUT = frozenset(
    ["nlargest", "nsmallest", "to_csv", "to_pickle", "groupby", "crosstab", "where", "sample"]
)
_READING_THE_INDEX = frozenset({"T", "transpose", "query", "eval", "stack", "unstack", "pivot"})
_TAKING_ANY_TABLE = frozenset(
    """sklearn imblearn xgboost lightgbm catboost torch keras tensorflow shap statsmodels
    yellowbrick mlxtend scikitplot streamlit logging mlflow""".split()  # noqa: SIM905
)
_INDEXED = (("DataFrame", Aspect.LENGTH), ("Series", Aspect.LENGTH), ("Series", Aspect.COLUMNS))
_COUNTING = ("train_size", "samples", "lengths")
# These hand a value on, test it or show it. What they make of it is judged in its turn.
_PASSING_ON = (
    *(ast.Assign, ast.AnnAssign, ast.NamedExpr, ast.Return, ast.Expr, ast.FormattedValue),
    *(ast.Tuple, ast.List, ast.Dict, ast.IfExp, ast.UnaryOp, ast.BoolOp, ast.Subscript, ast.Slice),
    *(ast.For, ast.comprehension, ast.ListComp, ast.DictComp, ast.GeneratorExp, ast.SetComp),
    *(ast.If, ast.Assert, ast.Delete, ast.Lambda),
)
# `X_test[0]` and `cm[1, 1]` work with any table that can be scored.
FEWEST_ROWS = 10


class Use(IntEnum):
    UNKNOWN = 0
    LIKELY = 1
    """It works as a rule, and takes `--unsafe-fixes`."""
    SURE = 2


def judge_use(program: Program, around: Surroundings, node: ast.expr, aspect: Aspect) -> Use:
    """Of the code right around the node. What that code gives is altered too, and is asked next."""
    if is_size(node):
        return Use.SURE  # code that asks for a size follows it
    is_known = False
    is_resized = aspect in (Aspect.LENGTH, Aspect.COLUMNS)
    match up := around.user(node):
        case ast.Call():
            return _judge_call(program, around, node, up, aspect)
        case ast.Attribute(attr=name):
            is_called = getattr(program.parents[up], "func", None) is up
            is_column = not (is_called or name in FRAME_ATTRIBUTES or "_" in (name[0], name[-1]))
            is_column &= type_of(program, node) == "frame"
            is_known = not (aspect is Aspect.COLUMNS and is_column)
            is_known &= not (aspect is Aspect.INDEX and name in _READING_THE_INDEX)
        case ast.Subscript(ctx=ast.Store()) if up.value is node:
            given = getattr(program.parents[up], "value", None)
            is_own = given is None or around.is_derived(given) or _is_scalar(program, given)
            is_bare = given is not None and type_of(program, given) in ("array", "vector", "list")
            is_by_place = aspect is Aspect.INDEX and is_bare and is_column_key(program, up.slice)
            is_known = is_own or is_by_place or aspect in (Aspect.COLUMNS, Aspect.RANGE)
        case ast.Subscript() if up.value is node and is_resized:
            keys = up.slice.elts if isinstance(up.slice, ast.Tuple) else [up.slice]
            keys = keys[1:] if aspect is Aspect.COLUMNS else keys[:1]
            is_known = all(_is_known_key(program, around, key) for key in keys)
        case ast.BinOp() | ast.Compare() | ast.AugAssign():
            partners = () if aspect in (Aspect.RANGE, Aspect.ROWS) else around.partners(node)
            is_known = all(_is_scalar(program, one) for one in partners)
        case ast.Assign(targets=[ast.Tuple() | ast.List()]):
            # `first, second = X.T` takes a set number. A call's results are followed one by one.
            is_known = not is_resized or isinstance(node, ast.Tuple) or _gives_tables(program, node)
        case ast.Starred():
            is_known = not is_resized or called(program.parents[up]) in PRINTING
        case _:
            is_known = isinstance(up, _PASSING_ON)
    return Use.SURE if is_known else Use.UNKNOWN


def _gives_tables(program: Program, node: ast.expr) -> bool:
    made = value_of(program, node)
    if not isinstance(made, ast.Call):
        return isinstance(node, ast.Name) and made is node  # the item of a loop
    return effect_of(program, made) is None and called(made) not in TRANSFORMS


def _judge_call(
    program: Program, around: Surroundings, node: ast.expr, call: ast.Call, aspect: Aspect
) -> Use:
    name, is_function = called(call), is_library_function(program, call)
    if name == "reshape":
        return Use.SURE if _follows_the_size(program, around, call, aspect) else Use.UNKNOWN
    # A series of weights has an entry for each column.
    if (name, aspect) in _INDEXED:
        if (index := argument(call, 1, "index")) and not around.is_derived(index):
            return Use.UNKNOWN
    if name in _MODELLING or name in PRINTING or name in PREDICTING or name in TRANSFORMS:
        return Use.SURE
    if name.endswith(SCORING) or name in STATISTICS or program.functions(name):
        return Use.SURE
    known = effect_of(program, call)
    if (known and known[1].keeps_positions) or (name == "split" and not is_function):
        return Use.SURE
    made = value_of(program, receiver(call) or call.func)  # `explainer.shap_values(X)`
    sources = [call, made] if isinstance(made, ast.Call) else [call]
    is_modelling = any(package_of(program, one) in _TAKING_ANY_TABLE for one in sources)
    if is_modelling and aspect is Aspect.LENGTH and _is_given_a_count(program, call):
        return Use.LIKELY
    if is_modelling or is_showing(program, call, plots=True):
        return Use.SURE
    if not (known or name in _GATHERING or name in _SORTING_OUT):
        return Use.UNKNOWN
    is_alone = all(
        _is_scalar(program, one) or one is receiver(call) for one in around.partners(node)
    )
    is_moved_only = aspect in (Aspect.RANGE, Aspect.ROWS)
    return Use.SURE if is_moved_only or (name in _GATHERING and is_alone) else Use.LIKELY


def _is_given_a_count(program: Program, call: ast.Call) -> bool:
    """`train_sizes=[50, 200]` or `n_samples=200`, which there may no longer be."""
    counts = (k.value for k in call.keywords if any(w in (k.arg or "") for w in _COUNTING))
    return any(written_number(program, count) >= FEWEST_ROWS for count in counts)


def _follows_the_size(
    program: Program, around: Surroundings, call: ast.Call, aspect: Aspect
) -> bool:
    """`reshape(-1, 1)`, or `reshape(len(X), 3, 1)`. Any number of rows fits those."""
    sizes = call.args[1:] if is_library_function(program, call) else call.args
    sizes = getattr(sizes[0], "elts", sizes) if sizes else []
    written = [written_number(program, one) for one in sizes if not around.is_derived(one)]
    if aspect is Aspect.LENGTH and sizes and around.is_derived(sizes[0]):
        return True
    return aspect not in (Aspect.LENGTH, Aspect.COLUMNS) or max(written, default=0) <= 1


def _is_known_key(program: Program, around: Surroundings, key: ast.expr) -> bool:
    if is_everything(key) or is_column_key(program, key) or around.is_derived(key):
        return True
    if isinstance(key, ast.Slice):
        return key.lower is None or _is_known_key(program, around, key.lower)
    match value_of(program, key):
        case ast.Constant(value=int(at)):
            return at < FEWEST_ROWS
        case ast.UnaryOp(operand=ast.Constant()) | ast.Constant():
            return True
    return False


def _is_scalar(program: Program, node: ast.expr) -> bool:
    match value := value_of(program, node):
        case ast.Constant() | ast.JoinedStr():
            return True
        case ast.UnaryOp(operand=inner):
            return _is_scalar(program, inner)
        case ast.BinOp(left=left, right=right):
            return _is_scalar(program, left) and _is_scalar(program, right)
    return is_size(value) or called(value) in STATISTICS or called(value).endswith(SCORING)
