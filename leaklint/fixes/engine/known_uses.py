"""The uses of an altered value that are known to work whatever its size, index or range.

Any other use withholds a change, so an idiom that nobody thought of costs a fix and not a program.
"""

import ast

from leaklint.fixes.change import Aspect
from leaklint.fixes.code.call_effects import TRANSFORMS, effect_of
from leaklint.fixes.code.columns import is_column_key
from leaklint.fixes.code.imports import is_library_function, package_of
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.showing import is_showing
from leaklint.fixes.code.spreading import PREDICTING, PRINTING
from leaklint.fixes.code.syntax import SCORING, called, is_everything, receiver
from leaklint.fixes.code.variables import value_of
from leaklint.fixes.engine.surroundings import Surroundings, is_size
from leaklint.libraries.effects import METHODS
from leaklint.libraries.step_making import STATISTICS

_CALLS = frozenset(
    """fit fit_resample fit_sample fit_on_texts fit_predict partial_fit train_test_split split
    inverse_transform texts_to_sequences get_feature_names get_feature_names_out get_support
    get_params concat concatenate vstack hstack column_stack append extend zip enumerate range dict
    set tuple int float bool abs isinstance keys values get argmax argmin argsort sort nlargest
    nsmallest dump save to_csv to_pickle groupby crosstab where isnan isinf all shape reshape ravel
    flatten zeros_like ones_like join write sample""".split()  # noqa: SIM905
)
_TAKING_ANY_TABLE = frozenset(
    """sklearn imblearn xgboost lightgbm catboost torch keras tensorflow shap statsmodels
    yellowbrick mlxtend scikitplot streamlit logging mlflow""".split()  # noqa: SIM905
)
# `X_test[0]` and `cm[1, 1]` work with any table that can be scored.
FEWEST_ROWS = 10


def is_known_use(program: Program, around: Surroundings, node: ast.expr, aspect: Aspect) -> bool:
    """Of the code right around the node. What that code gives is altered too, and is asked next."""
    if is_size(node):
        return True  # code that asks for a size follows it
    match up := around.user(node):
        case ast.Call():
            return _is_known_call(program, up)
        case ast.Subscript(ctx=ast.Store()) if up.value is node:
            given = getattr(program.parents[up], "value", None)
            is_own = given is None or around.is_derived(given) or _is_scalar(program, given)
            return is_own or aspect in (Aspect.COLUMNS, Aspect.RANGE)
        case ast.Subscript() if up.value is node:
            keys = up.slice.elts if isinstance(up.slice, ast.Tuple) else [up.slice]
            keys = keys[1:] if aspect is Aspect.COLUMNS else keys[:1]
            is_picking = aspect in (Aspect.LENGTH, Aspect.COLUMNS)
            return not is_picking or all(_is_known_key(program, around, key) for key in keys)
        case ast.BinOp() | ast.Compare() | ast.AugAssign():
            partners = () if aspect in (Aspect.RANGE, Aspect.ROWS) else around.partners(node)
            return all(_is_scalar(program, one) for one in partners)
    return True


def _is_known_call(program: Program, call: ast.Call) -> bool:
    name = called(call)
    if name in _CALLS or name in PRINTING or name in PREDICTING or name in TRANSFORMS:
        return name != "split" or not is_library_function(program, call)  # `np.split(X, 3)`
    if name.endswith(SCORING) or name in STATISTICS or program.functions(name):
        return True
    if effect_of(program, call) or (receiver(call) and name in METHODS):
        return True
    made = value_of(program, receiver(call) or call.func)  # `explainer.shap_values(X)`
    sources = [call, made] if isinstance(made, ast.Call) else [call]
    is_modelling = any(package_of(program, one) in _TAKING_ANY_TABLE for one in sources)
    return is_modelling or is_showing(program, call, plots=True)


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
