"""What becomes of a step's results when it learns from the training rows alone."""

import ast

from leaklint.domain.steps import CATEGORY_KINDS, Kind, Step, Trait
from leaklint.fixes.change import Aspect, Change, Inapplicable, require
from leaklint.fixes.code.program import Program, remembered
from leaklint.fixes.code.syntax import (
    argument,
    arguments,
    assigned_name,
    called,
    is_constant,
    is_everything,
    is_unpacking,
    keyword,
    name_of,
    receiver,
    start,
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
_CODING_UNSEEN = ("ignore", "infrequent_if_exist", "use_encoded_value", "value", "warn", "error")
_FEW_ROWS = 10
_SPREADS = ("std", "var", "max", "ptp", "amax", "nanstd", "nanmax")
_BY_COLUMN = ("ColumnTransformer", "make_column_transformer")
_BETWEEN_VALUES = frozenset({"median", "nanmedian", "quantile", "percentile"})
_REFUSING_NEGATIVES = ("Embedding", "CategoricalNB", "OneHotEncoder", "chi2", "MultinomialNB")
_BOUNDING = frozenset(
    """MinMaxScaler minmax_scale OrdinalEncoder min max amin amax nanmin nanmax
    """.split()  # noqa: SIM905
)


def prepare_for_fewer_rows(program: Program, change: Change, step: Step) -> None:
    built = _constructor(program, step)
    if step.group_keys is not None and _is_of_one_table(program, step):
        change.risks.append("a group may have no training rows")
    else:
        make_transferable(program, change, step)
    if step.kind is Kind.RESAMPLE:
        _prepare_sampler(program, change)
    require_row_count_unread(program)
    for given in arguments(built) if built else ():
        code = program.text(value_of(program, given))
        is_counted = any(word in code for word in ("len(", "shape[0]"))
        is_about_rows = _parameter(program, step, given) in _NEEDING_ROWS
        require(not (is_counted and is_about_rows), "an argument is computed from all the rows")
        is_many = is_about_rows and written_number(program, given) > _FEW_ROWS
        change.is_unsafe_unless(not is_many, f"`{code}` may be more than the training rows allow")
    is_coded = built is None or _gives_unseen_a_value(program, built)
    require(is_coded, "an unseen category would become a gap")
    is_refused = step.learner.name in _BETWEEN_VALUES and _is_written_among_values(program, step)
    change.is_unsafe_unless(not is_refused, "a column of whole numbers may refuse a fraction")
    if step.learner.name in _BOUNDING:
        change.alters(Aspect.RANGE, *outputs_of(program, step))
    if step.learner.name == "corr":
        _prepare_choice_by_hand(program, change)
    elif _learns_width(program, step, built):
        is_capped = built and (keyword(built, "max_features") or keyword(built, "num_words"))
        change.alters(Aspect.COLUMNS, *outputs_of(program, step), is_likely=not is_capped)
    elif step.kind is Kind.PROJECT and built and not argument(built, 0, "n_components"):
        # A table that is wider than it is long has a component for each row.
        change.alters(Aspect.COLUMNS, *outputs_of(program, step), is_likely=False)
    elif step.kind is Kind.IMPUTE and built and not _names_its_columns(program, step):
        # It drops a column that has no value in the training rows.
        change.alters(Aspect.COLUMNS, *outputs_of(program, step)[:1], is_likely=False)


def note_constant_columns(program: Program, change: Change, step: Step) -> None:
    """A rare dummy may be 0 in every training row, and a hand-written scale then divides by 0."""
    data, dummies = step.learner.data, program.calls_by_name.get("get_dummies", [])
    if step.learner.name in _SPREADS and isinstance(data, ast.Name) and dummies:
        is_later = start(dummies[0]) > start(data)
        change.is_unsafe_unless(is_later, "a rare dummy may be constant in the training rows")


def _is_written_among_values(program: Program, step: Step) -> bool:
    """`df.loc[df["a"] == 0, "a"] = median`. Only a column with gaps is known to hold floats."""
    match step.applied or program.statement(step.site.node):
        case ast.Assign(targets=[ast.Subscript(slice=ast.Tuple(elts=[rows, _]))]):
            return not is_everything(rows) and called(rows) not in ("isna", "isnull")
    return False


def _is_of_one_table(program: Program, step: Step) -> bool:
    """`stack["a"].median()`, in a loop that makes a stack for each group."""
    table = getattr(step.learner.data, "value", None)
    made = value_of(program, table) if isinstance(table, ast.Name) else None
    return step.kind in (Kind.STATISTIC, Kind.IMPUTE) and called(made) == "concat"


def make_transferable(program: Program, change: Change, step: Step) -> None:
    """An encoder is told what to do with the categories that it has not seen."""
    built = _constructor(program, step)
    is_open = built and not (built.args or is_unpacking(built) or keyword(built, "handle_unknown"))
    if not built or not is_open or Trait.REJECTS_UNSEEN not in step.traits:
        require_transferable(program, step)
    elif isinstance(value_of(program, keyword(built, "categories") or built), ast.List):
        pass  # it is told its categories, and learns none
    elif called(built) == "OneHotEncoder":
        change.replaced[built] = with_keyword(program.quote(built), 'handle_unknown="ignore"')
        is_plain = not keyword(built, "drop")
        change.is_unsafe_unless(is_plain, "an unseen category would look like the dropped one")
    elif called(built) == "OrdinalEncoder" and not keyword(built, "dtype"):
        require_negative_codes_allowed(program, built)
        options = 'handle_unknown="use_encoded_value", unknown_value=-1'
        change.replaced[built] = with_keyword(program.quote(built), options)
    else:
        require_transferable(program, step)


def require_negative_codes_allowed(program: Program, own: ast.Call | None = None) -> None:
    """`own` is the encoder that gives them."""
    calls = (call for name in _REFUSING_NEGATIVES for call in program.calls_by_name.get(name, ()))
    is_refused = any(
        called(call) != "OneHotEncoder"
        or not (_ignores_unseen(call) or (own and _are_side_by_side(program, own, call)))
        for call in calls
    )
    require(not is_refused, "the code of an unseen category, -1, would be refused")


def _ignores_unseen(encoder: ast.Call) -> bool:
    return is_constant(keyword(encoder, "handle_unknown"), "ignore", "infrequent_if_exist")


def _are_side_by_side(program: Program, one: ast.Call, other: ast.Call) -> bool:
    """Each takes its own columns of the raw table, and the other has no further use."""

    def holders(built: ast.Call) -> set[ast.AST | None]:
        name = assigned_name(program.parents[built])
        uses = readers(program, name, program.statement(built)) if name else [built]
        around = ((up for up in program.ancestors(use) if called(up)) for use in uses)
        return {next(calls, None) for calls in around}

    shared = holders(other)
    return shared == holders(one) and all(called(up) in _BY_COLUMN for up in shared)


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
        for read in program.attribute_reads.get(name, ()):
            from leaklint.fixes.code.showing import is_look

            require(is_look(program.statement(read)), f"later code reads `{name}`")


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


@remembered
def _is_weighted(program: Program) -> bool:
    return any(getattr(node, "arg", "") == "sample_weight" for node in program.parents)


def _prepare_sampler(program: Program, change: Change) -> None:
    require(not _is_weighted(program), "the rows' weights are made for the resampled rows")
    # SMOTE needs neighbours in every class, and a split or a fold needs some rows of each.
    change.risks.append("a class may be too small without the rows that were made for it")


def _prepare_choice_by_hand(program: Program, change: Change) -> None:
    """The choice cannot be followed into the tables, so the whole file has to suit any width."""
    from leaklint.fixes.code.networks import has_network_of_set_width
    from leaklint.fixes.code.spreading import PREDICTING

    calls = (call for name in PREDICTING for call in program.calls_by_name.get(name, ()))
    given = (value_of(program, one) for call in calls for one in call.args)
    is_typed = any(isinstance(part, ast.List) for one in given for part in ast.walk(one))
    is_set = is_typed or has_network_of_set_width(program)
    require(not is_set, "other columns may be chosen, and the code depends on their number")
    change.risks.append("other columns may be chosen")


def _gives_unseen_a_value(program: Program, built: ast.Call) -> bool:
    how, code = (keyword(built, name) for name in ("handle_unknown", "unknown_value"))
    is_known = how is None or is_constant(value_of(program, how), *_CODING_UNSEEN)
    return is_known and (
        code is None or program.text(value_of(program, code)).lstrip("-").isdigit()
    )


def _names_its_columns(program: Program, step: Step) -> bool:
    """Nobody picks a column by name to impute it if it is all but empty."""
    parts = ast.walk(step.learner.data) if step.learner.data in program.parents else ()
    return any(isinstance(part, ast.Subscript) for part in parts)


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
