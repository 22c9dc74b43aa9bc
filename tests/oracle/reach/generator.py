"""Generate a runnable forecast from a seed. Whether it is faulty is left to experiment."""

import re
from random import Random
from textwrap import indent

from tests.oracle.generator import Workflow
from tests.oracle.reach import spellings


def generate(seed):
    rng = Random(seed)
    is_panel = rng.random() < 0.25
    build = _windows if not is_panel and rng.random() < 0.35 else _columns
    traits, examples = build(rng, is_panel)
    splits = spellings.SPLITS | (spellings.PANEL_SPLITS if is_panel else spellings.SERIES_SPLITS)
    if build is _windows:
        splits = splits | spellings.ARRAY_SPLITS
    split = rng.choice(sorted(splits))
    source = "sites.csv" if is_panel else "days.csv"
    body = _arranged(rng, f'pd.read_csv("{source}").sort_values("day")', examples, splits[split])
    imports = [line for name, line in spellings.IMPORTS.items() if re.search(rf"\b{name}\b", body)]
    return Workflow("\n".join([*imports, "", body]) + "\n", (*traits, split))


def _arranged(rng, load, examples, split):
    style = rng.choice(("flat", "flat", "helper", "class"))
    if style == "flat":
        return f"df = {load}\n{examples}\n{split}"
    prepare = indent(f"{examples}\nreturn X, y, df", " " * 4)
    if style == "helper":
        return f"def prepare(df):\n{prepare}\nX, y, df = prepare({load})\n{split}"
    return (
        f"class Study:\n    def __init__(self):\n        self.table = {load}\n"
        f"    def prepare(self):\n        df = self.table.copy()\n{indent(prepare, ' ' * 4)}\n"
        f"X, y, df = Study().prepare()\n{split}"
    )


def _along_time(rng, spelling, column, is_panel):
    """`spelling` is an expression in `s`, which is one site's column."""
    spelling = spelling.format(n=rng.randint(1, 3), w=rng.choice((3, 5, 7)))
    if not is_panel:
        return re.sub(r"\bs\b", f'df["{column}"]', spelling)
    grouped = f'df.groupby("site")["{column}"]'
    if re.fullmatch(r"s\.(shift|diff|pct_change|cumsum)\(-?\d?\)", spelling) and rng.random() < 0.7:
        return grouped + spelling[1:]
    return f"{grouped}.transform(lambda s: {spelling})"


def _columns(rng, is_panel):
    features = {}
    for name in ("first", "second", "third")[: rng.randint(1, 3)]:
        kind = rng.choices(spellings.FEATURES, (5, 3, 2, 1))[0]
        features[name] = rng.choice(kind), rng.choice(("load", "load", "heat"))
    lines = [
        f'df["{name}"] = {_along_time(rng, *feature, is_panel)}'
        for name, feature in features.items()
    ]
    label, fill = rng.choice(spellings.LABELS), rng.choice(spellings.FILLS)
    lines.insert(
        rng.randint(0, len(lines)), f'df["y"] = {_along_time(rng, label, "load", is_panel)}'
    )
    lines += [f'df["gauge"] = df["gauge"].{fill}', "df = df.dropna()"]
    kept = ["day", "gauge", *(name for name in (*features, "load", "heat") if rng.random() < 0.7)]
    dropped = [name for name in (*features, "load", "heat", "y") if name not in kept]
    lines.append(rng.choice(spellings.CHOICES).format(kept=kept, dropped=dropped))
    used = (
        f"{spelling} of {column}" for name, (spelling, column) in features.items() if name in kept
    )
    return (*used, f"label {label}", fill), "\n".join(lines)


def _windows(rng, is_panel):
    lines, traits = [], []
    if rng.random() < 0.4:
        traits.append(rng.choice([*spellings.TWO_SIDED, *spellings.UP_TO_TODAY[:4]]))
        column = rng.choice(("load", "load", "heat"))
        lines += [f'df["{column}"] = {_along_time(rng, traits[0], column, is_panel)}']
        lines += ['df = df.dropna(subset=["load", "heat"])']
    way, gap = rng.choice(sorted(spellings.WINDOWS)), rng.choice((-1, 0, 0, 0, 2))
    lines += [
        'values, target = df[["day", "load", "heat"]].to_numpy(), df["load"].to_numpy()',
        f"width, gap = {rng.randint(3, 6)}, {gap}",
        spellings.WINDOWS[way],
    ]
    return (*traits, way, f"gap {gap}"), "\n".join(lines)
