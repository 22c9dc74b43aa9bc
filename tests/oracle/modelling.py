"""The end of a workflow: picking features, resampling, and training and judging a model."""

from tests.oracle.rows import LABEL
from tests.oracle.splits import choose_splitter

# Each with a parameter to search.
_MODELS = (
    ("LogisticRegression()", "C"),
    ("SVC()", "C"),
    ("DecisionTreeClassifier(random_state=0)", "max_depth"),
    ("RandomForestClassifier(n_estimators=5)", "max_depth"),
    ("KNeighborsClassifier()", "n_neighbors"),
)


def _literal(value):
    return repr(value).replace("'", '"')


def pick_features(draft, features, as_arrays):
    by_dropping = not isinstance(features, str) and draft.chance(0.4)
    unwanted = [column for column in draft.columns if column not in features]
    wanted = _literal(features)
    if not by_dropping and draft.chance(0.5):
        wanted = draft.assign("features", wanted)
    suffix = draft.pick(".values", ".to_numpy()") if as_arrays else ""
    if as_arrays:
        draft.x_type = "array"
        if draft.parts[0].has_label_column:
            draft.y_type = "array"
    for part in draft.parts:
        if part.has_label_column:
            part.y = draft.assign("y", f'{part.x}["{LABEL}"]{suffix}', part.role)
        dropped = _literal(unwanted + [LABEL] * part.has_label_column)
        picked = f"{part.x}.drop(columns={dropped})" if by_dropping else f"{part.x}[{wanted}]"
        part.x, part.has_label_column = draft.assign("X", picked + suffix, part.role), False
    draft.columns, draft.parent = [], None


def resample(draft, sampler):
    train = draft.parts[0]
    draft.traits.append(f"{sampler.partition('(')[0]} on {train.role}")
    if draft.chance(0.5):
        sampler = draft.assign("sampler", sampler)
    call = f"{sampler}.fit_resample({train.x}, {train.y})"
    train.x, train.y = draft.name("X", train.role), draft.name("y", train.role)
    draft.write(f"{train.x}, {train.y} = {call}")
    draft.resampled, draft.parent = True, None


def train_and_judge(draft, piped, cross_validated):
    """`piped` holds the constructors that go in a pipeline before the model."""
    model, parameter = draft.pick(*_MODELS)
    if piped:
        draft.traits.append("pipeline")
        stages = [draft.assign("stage", text) if draft.chance(0.3) else text for text in piped]
        if draft.chance(0.5):
            parameter = f"{model.partition('(')[0].lower()}__{parameter}"
            model = f"make_pipeline({', '.join(stages)}, {model})"
        else:
            named = "".join(f'("s{number}", {stage}), ' for number, stage in enumerate(stages))
            model, parameter = f'Pipeline([{named}("last", {model})])', f"last__{parameter}"
    if cross_validated:
        _cross_validate(draft, draft.assign("model", model), parameter)
    elif draft.chance(0.15):
        draft.traits.append("models in a dict")
        models = draft.assign("models", f'{{"only": {model}}}')
        each = draft.name("model")
        draft.open_block(f"for {draft.name('title')}, {each} in {models}.items():")
        _fit_and_use(draft, each)
    else:
        _fit_and_use(draft, draft.assign("model", model))


def _cross_validate(draft, model, parameter):
    train = draft.parts[0]
    # Unshuffled, the last fold would hold mostly made-up rows.
    folds = "3" if draft.chance(0.4) and not draft.resampled else choose_splitter(draft)
    function = draft.pick("cross_val_score", "cross_val_score", "cross_validate", "GridSearchCV")
    draft.traits.append(function)
    if function == "GridSearchCV":
        model = draft.assign("search", f'{function}({model}, {{"{parameter}": [3]}}, cv={folds})')
    else:
        draft.write(f"print({function}({model}, {train.x}, {train.y}, cv={folds}))")
    if function == "GridSearchCV" or len(draft.parts) > 1 or draft.chance(0.3):
        _fit_and_use(draft, model)


def _fit_and_use(draft, model):
    train, *others = draft.parts
    if len(others) == 1 and others[0].y and draft.chance(0.2):
        draft.traits.append("evaluation helper")
        helper, estimator, *data = map(draft.name, ("evaluate", "estimator", "a", "b", "c", "d"))
        draft.define(
            f"def {helper}({estimator}, {', '.join(data)}):",
            f"    {estimator}.fit({data[0]}, {data[1]})",
            f"    return {estimator}.score({data[2]}, {data[3]})",
        )
        draft.write(f"print({helper}({model}, {train.x}, {train.y}, {others[0].x}, {others[0].y}))")
        return
    draft.write(f"{model}.fit({train.x}, {train.y})")
    if others and draft.chance(0.15):
        draft.write(f'print("on training rows", {model}.score({train.x}, {train.y}))')
    for part in others:
        if part.y and draft.chance(0.5):
            draft.write(f"print({model}.score({part.x}, {part.y}))")
            continue
        shown = draft.assign("predicted", f"{model}.predict({part.x})")
        if part.y:
            shown = f"{draft.pick('accuracy_score', 'f1_score')}({part.y}, {shown})"
        draft.write(f"print({shown})")
