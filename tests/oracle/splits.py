"""Ways to load rows and to hold some out. Each cut divides the training table of a draft."""

from dataclasses import replace

from tests.oracle.draft import Part
from tests.oracle.rows import LABEL


def load_one_table(draft):
    name = draft.assign("df", 'pd.read_csv("data.csv")', "all")
    draft.parts = [Part("all", name, has_label_column=True)]


def load_two_tables(draft):
    labelled = draft.chance(0.5)
    draft.traits.append("two labelled tables" if labelled else "unlabelled test table")
    files = {"train": "train.csv", "test": "holdout.csv" if labelled else "test.csv"}
    for role, file in files.items():
        name = draft.assign("df", f'pd.read_csv("{file}")', role)
        draft.parts.append(Part(role, name, has_label_column=file != "test.csv"))


def hold_out(draft):
    cuts = [_random_split] * 3
    # Resamplers put their new rows last, where a slice would hold out nothing else.
    if not draft.resampled:
        cuts += [_slices, _random_mask]
        if "year" in draft.columns:
            cuts.append(_year_mask)
            if draft.parts[0].y is None:
                cuts.append(_sample_and_drop)
    _cut(draft, draft.pick(*cuts))


def loop_over_folds(draft):
    _cut(draft, _folds)
    # Each fold starts from the same outer tables.
    for part in draft.parts[2:]:
        part.x = draft.assign("fold", f"{part.x}.copy()", part.role)


def _cut(draft, cut):
    whole, *others = draft.parts
    sides = [
        replace(
            whole,
            role=role,
            x=draft.name("X" if whole.y else "df", role),
            y=whole.y and draft.name("y", role),
        )
        for role in ("train", "valid" if others else "test")
    ]
    draft.traits.append(cut.__name__.strip("_").replace("_", " "))
    cut(draft, whole, *sides)
    draft.parts, draft.parent = [*sides, *others], whole


def _labels(part):
    return part.y or f'{part.x}["{LABEL}"]'


def _random_split(draft, whole, train, test):
    options = f"test_size={draft.pick(0.25, 0.3)}, random_state={draft.random.randrange(100)}"
    if draft.chance(0.3):
        options += f", stratify={_labels(whole)}"
    elif not draft.resampled and draft.chance(0.15):
        options = "test_size=0.25, shuffle=False"
    if whole.y is None:
        draft.write(f"{train.x}, {test.x} = train_test_split({whole.x}, {options})")
    elif draft.chance(0.15):
        positions = f"np.arange({whole.x}.shape[0])"
        first, second = draft.name("rows", "train"), draft.name("rows", test.role)
        draft.write(f"{first}, {second} = train_test_split({positions}, {options})")
        _take(draft, whole, (train, first), (test, second))
    else:
        targets = f"{train.x}, {test.x}, {train.y}, {test.y}"
        draft.write(f"{targets} = train_test_split({whole.x}, {whole.y}, {options})")


def _subscript(name, container, key, by_position=True):
    if container != "frame":
        return f"{name}[{key}]"
    return f"{name}{'.iloc' if by_position else ''}[{key}].copy()"


def _take(draft, whole, *sides, by_position=True):
    for part, key in sides:
        draft.write(f"{part.x} = {_subscript(whole.x, draft.x_type, key, by_position)}")
        if whole.y:
            draft.write(f"{part.y} = {_subscript(whole.y, draft.y_type, key, by_position)}")


def _length(draft, name):
    return f"{name}.shape[0]" if draft.x_type == "sparse" or draft.chance(0.4) else f"len({name})"


def _slices(draft, whole, train, test):
    bound = draft.pick(f"int({_length(draft, whole.x)} * 0.75)", "-40")
    if bound != "-40":
        bound = draft.assign("cut", bound)
    _take(draft, whole, (train, f":{bound}"), (test, f"{bound}:"))


def _random_mask(draft, whole, train, test):
    mask = draft.assign("mask", f"np.random.RandomState(7).rand({_length(draft, whole.x)}) < 0.72")
    _take(draft, whole, (train, mask), (test, f"~{mask}"), by_position=False)


def _year_mask(draft, whole, train, test):
    # An inner cut takes two earlier years.
    year = 2018 if any(trait == "year mask" for trait in draft.traits[:-1]) else 2020
    early, late = f'{whole.x}["year"] < {year}', f'{whole.x}["year"] >= {year}'
    if draft.chance(0.6):
        early = draft.assign("mask", early)
        late = f"~{early}"
    _take(draft, whole, (train, early), (test, late), by_position=False)


def _sample_and_drop(draft, whole, train, test):
    draft.write(
        f"{train.x} = {whole.x}.sample(frac=0.75, random_state=1)",
        f"{test.x} = {whole.x}.drop({train.x}.index)",
    )


def choose_splitter(draft):
    return draft.pick(
        "KFold(n_splits=3, shuffle=True, random_state=0)",
        "StratifiedKFold(n_splits=2, shuffle=True, random_state=0)",
        "ShuffleSplit(n_splits=2, test_size=0.3, random_state=0)",
    )


def _folds(draft, whole, train, test):
    splitter = choose_splitter(draft)
    if draft.chance(0.6):
        splitter = draft.assign("folds", splitter)
    first, second = draft.name("rows", "train"), draft.name("rows", test.role)
    folds = f"{splitter}.split({whole.x}, {_labels(whole)})"
    if draft.chance(0.3):
        draft.open_block(f"for {draft.name('number')}, ({first}, {second}) in enumerate({folds}):")
    else:
        draft.open_block(f"for {first}, {second} in {folds}:")
    _take(draft, whole, (train, first), (test, second))


def stack(draft, parted_as_table):
    """Stack the two parts, and return the function that parts them again.

    `parted_as_table` says that this happens before the features are picked, so that a column can
    still mark the seam.
    """
    if not parted_as_table:
        draft.detach_labels()
    train, test = draft.parts
    seams = ["length"]
    if parted_as_table:
        seams += ["flag", "keys"] + ["missing target"] * (not test.labelled)
    seam = draft.pick(*seams)
    draft.traits.append(f"stack parted by {seam}")
    if seam == "flag":
        draft.write(f'{train.x}["origin"] = 1', f'{test.x}["origin"] = 0')
        draft.columns.append("origin")
    bound = draft.assign("cut", _length(draft, train.x)) if seam == "length" else None
    option = 'keys=["a", "b"]' if seam == "keys" else "ignore_index=True"
    both = draft.assign("df", f"pd.concat([{train.x}, {test.x}], {option})", "all")
    draft.parts, draft.parent = [Part("all", both)], None

    def part_again(draft):
        both = draft.parts[0].x
        if seam == "length":
            sides = [_subscript(both, draft.x_type, key) for key in (f":{bound}", f"{bound}:")]
        else:
            first, second = {
                "flag": (f'[{both}["origin"] == 1]', f'[{both}["origin"] == 0]'),
                "keys": ('.loc["a"]', '.loc["b"]'),
                "missing target": (f'[{both}["{LABEL}"].notna()]', f'[{both}["{LABEL}"].isna()]'),
            }[seam]
            sides = [f"{both}{first}.copy()", f"{both}{second}.copy()"]
        if train.has_label_column and not test.labelled:
            sides[1] += f'.drop(columns="{LABEL}")'
        for part, side in zip((train, test), sides, strict=True):
            part.x = draft.assign("X" if part.y else "df", side, part.role)
        draft.parts, draft.parent = [train, test], None

    return part_again
