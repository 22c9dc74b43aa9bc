"""What becomes of a step's results when it learns from the training rows alone."""

import ast

from leaklint.domain.steps import CATEGORY_KINDS, Kind, Step, Trait
from leaklint.fixes.change import Aspect, Change, Inapplicable, require
from leaklint.fixes.code.program import Program, remembered
from leaklint.fixes.code.showing import is_look
from leaklint.fixes.code.syntax import (
    argument,
    arguments,
    assigned_name,
    called,
    is_constant,
    is_unpacking,
    keyword,
    name_of,
    receiver,
)
from leaklint.fixes.code.variables import readers, value_of
from leaklint.fixes.code.written_sizes import written_number
from leaklint.fixes.edits.layout import with_keyword
from leaklint.libraries.estimators.classes import LEARNING

_WITHOUT_TRANSFORM = frozenset({"TSNE", "MDS", "ClassicalMDS", "SpectralEmbedding"})
_HANDLING_UNSEEN = frozenset(
    """OneHotEncoder OrdinalEncoder DictVectorizer TargetEncoder LeaveOneOutEncoder CatBoostEncoder
    JamesSteinEncoder MEstimateEncoder WOEEncoder CountEncoder RareLabelEncoder MeanTargetEncoder
    SmoothedTargetEncoder
    """.split()  # noqa: SIM905
)
_CHOOSING_A_NUMBER = frozenset(
    {"SelectKBest", "SelectPercentile", "RFE", "SequentialFeatureSelector"}
)
_NEEDING_ROWS = frozenset({"n_components", "min_df", "n_neighbors", "n_clusters", "n_bins"})
_FEW_ROWS = 30
_BOUNDING = frozenset(
    """MinMaxScaler minmax_scale OrdinalEncoder min max amin amax nanmin nanmax
    """.split()  # noqa: SIM905
)


def prepare_for_fewer_rows(program: Program, change: Change, step: Step) -> None:
    """A one-hot encoder is told to ignore the categories that it will no longer see."""
    built = _constructor(program, step)
    if Trait.REJECTS_UNSEEN in step.traits and built and _can_ignore_unseen(built):
        change.replaced[built] = with_keyword(program.quote(built), 'handle_unknown="ignore"')
    else:
        require_transferable(program, step)
    if step.kind is Kind.RESAMPLE:
        _prepare_sampler(program, change, built)
    require_row_count_unread(program)
    for given in arguments(built) if built else ():
        code = program.text(value_of(program, given))
        is_counted = any(word in code for word in ("len(", "shape[0]"))
        is_about_rows = _parameter(program, step, given) in _NEEDING_ROWS
        require(not (is_counted and is_about_rows), "an argument is computed from all the rows")
        is_many = is_about_rows and written_number(program, given) > _FEW_ROWS
        change.is_unsafe_unless(not is_many, f"`{code}` may be more than the training rows allow")
    if built and "nan" in ast.unparse(keyword(built, "unknown_value") or ast.Pass()).lower():
        change.risks.append("an unseen category would become a gap")
    if step.learner.name in _BOUNDING:
        change.alters(Aspect.RANGE, *outputs_of(program, step))
    if _learns_width(program, step, built):
        is_capped = built and (keyword(built, "max_features") or keyword(built, "num_words"))
        change.alters(Aspect.COLUMNS, *outputs_of(program, step), is_likely=not is_capped)


def require_transferable(program: Program, step: Step) -> None:
    """What it learned must apply to rows that it has not seen."""
    name = step.learner.name
    if step.kind in (*CATEGORY_KINDS, Kind.FREQUENCY, Kind.TARGET) or step.group_keys is not None:
        if name not in _HANDLING_UNSEEN or Trait.REJECTS_UNSEEN in step.traits:
            raise Inapplicable("a category that the training rows lack would get no value")
    require(name not in _WITHOUT_TRANSFORM, f"`{name}` cannot transform other rows")
    require(name != "OutlierTrimmer", "the step drops rows")
    is_guessed = name[:1].isupper() and name not in LEARNING
    require(step.kind is not Kind.OTHER and not is_guessed, "the step's class is not known")
    built = _constructor(program, step)
    require(not (built and keyword(built, "input")), "the step reads files, which may be read once")
    for call in (built, step.site.node):
        flag = keyword(call, "copy") if isinstance(call, ast.Call) else None
        require(flag is None or is_constant(flag, True), "the step changes its input in place")


def _parameter(program: Program, step: Step, given: ast.expr) -> str:
    first = "n_components" if step.kind is Kind.PROJECT else ""
    return getattr(program.parents[given], "arg", first)


def require_row_count_unread(program: Program) -> None:
    for name in ("n_samples_seen_", "n_samples_", "document_count"):
        users = map(program.statement, program.attribute_reads.get(name, ()))
        require(all(map(is_look, users)), f"later code reads `{name}`")


def require_sampler_unread(program: Program, call: ast.Call) -> None:
    """`sampler.sample_indices_` is about the rows that it was last given."""
    sampler = name_of(receiver(call))
    users = readers(program, sampler, program.statement(call)) if sampler else ()
    uses = (getattr(program.parents[user], "attr", "") for user in users)
    require(not any(use.endswith("_") for use in uses), "later code reads the fitted sampler")


def _constructor(program: Program, step: Step) -> ast.Call | None:
    built = step.learner.built
    is_here = built is not None and built.source is program.source
    return built.node if built and is_here and isinstance(built.node, ast.Call) else None


def _can_ignore_unseen(built: ast.Call) -> bool:
    # With `drop`, an unseen category would look like the dropped one.
    is_decided = is_unpacking(built) or keyword(built, "drop") or keyword(built, "handle_unknown")
    return called(built) == "OneHotEncoder" and not built.args and not is_decided


@remembered
def _is_weighted(program: Program) -> bool:
    return any(getattr(node, "arg", "") == "sample_weight" for node in program.parents)


def _prepare_sampler(program: Program, change: Change, built: ast.Call | None) -> None:
    require(not _is_weighted(program), "the rows' weights are made for the resampled rows")
    if built is None:
        return
    strategy = argument(built, 0, "sampling_strategy", "ratio")
    is_counted = strategy and isinstance(value_of(program, strategy), ast.Dict | ast.DictComp)
    change.is_unsafe_unless(not is_counted, "the sampler asks for a set number of rows")
    few = written_number(program, keyword(built, "k_neighbors") or keyword(built, "n_neighbors"))
    change.is_unsafe_unless(not 0 < few < 5, "a class may be too small without its held-out rows")


def _learns_width(program: Program, step: Step, built: ast.Call | None) -> bool:
    if step.kind is Kind.PROJECT and built:
        count = argument(built, 0, "n_components")
        return count is not None and not written_number(program, count)  # a share of the variance
    is_choice = (
        step.kind in (Kind.SELECT, Kind.FILTER) and step.learner.name not in _CHOOSING_A_NUMBER
    )
    has_indicators = built is not None and keyword(built, "add_indicator") is not None
    return is_choice or has_indicators or step.kind in (Kind.VOCABULARY, Kind.ONE_HOT)


def outputs_of(program: Program, step: Step) -> list[ast.expr]:
    """The call, and for a fitted object each later mention, since its results all differ."""
    call = step.site.node
    assert isinstance(call, ast.Call)
    subject, statement = name_of(receiver(call)), program.statement(call)
    if step.learner.built is None or not subject or assigned_name(statement) == subject:
        return [call]
    return [call, *readers(program, subject, statement)]
