"""The tiny table behind every workflow, and the way its held-out rows are changed.

A label is its class (0 or 1) plus a small fraction that numbers the row. Labels travel with their
rows through any split, so the labels that reach `fit` say which rows a model was trained on.
"""

from functools import cache

import numpy as np
import pandas as pd

LABEL = "target"
MEASURES = ("height", "weight", "speed", "power")
WITH_GAPS = ("age", "income", "rooms")
FEATURES = (*MEASURES, *WITH_GAPS, "city", "review")
COLUMNS = (*FEATURES, "year")
"""`year` is for cutting the table, so it is never changed and never a feature."""
CITIES = ("Lima", "Oslo", "Pune", "Rome")

_MAIN_ROWS, _ALL_ROWS = 200, 260
_ROW_UNIT = 1 / 2048
_LABEL_CHANGE = 0.25
_WORDS = ("bad", "cold", "fast", "fine", "food", "good", "late", "nice", "room", "slow", "warm")
# Most sort first, which moves every code; two sort in between, which no rescaling can undo.
_NEW_CITIES = ("Agra", "Baku", "Bern", "Cork", "Doha", "Nice", "Pisa")


@cache
def original_rows():
    """Do not modify the result: it is shared."""
    random = np.random.RandomState(0)
    number = np.arange(_ALL_ROWS)
    classes = (number % 5 < 2).astype(int)
    # These rows hold every gap and every outlier, so one of them feels any step.
    telling = number % 8 == 3
    excess = telling * random.uniform(60, 90, _ALL_ROWS)
    table = pd.DataFrame(index=number)
    for column in (*MEASURES, "age", "income"):
        signal = 15 * classes if column in MEASURES[:2] else 0
        table[column] = random.uniform(40, 56, _ALL_ROWS) + signal + excess
    table["rooms"] = random.permutation(number % 20) + 1.0
    table.loc[telling, list(WITH_GAPS)] = np.nan
    table["city"] = random.choice(CITIES, _ALL_ROWS)
    table["review"] = [" ".join(random.choice(_WORDS, 7)) for _ in number]
    table["year"] = random.permutation(number % 8) + 2014
    table[LABEL] = classes + (number + 1) * _ROW_UNIT
    return table


def read_file(table, name):
    """`test.csv` (unlabelled) and `holdout.csv` are the last rows; any other name is the rest."""
    if name not in ("test.csv", "holdout.csv"):
        return table.iloc[:_MAIN_ROWS].copy()
    rows = table.iloc[_MAIN_ROWS:].reset_index(drop=True)
    return rows.drop(columns=LABEL) if name == "test.csv" else rows


def classes_of(labels):
    return np.floor(labels).astype(int)


def row_numbers(labels):
    """The row behind each label, or -1 for a row that a resampler made."""
    fraction = np.asarray(labels, dtype=float).ravel() % _LABEL_CHANGE
    return np.rint(fraction / _ROW_UNIT).astype(int) - 1


def most_telling(numbers):
    """Of these rows, the one with the largest outliers. It also has every gap."""
    return int(original_rows().loc[sorted(numbers), "speed"].idxmax())


def change_all_except(kept, probe, mostly_copies):
    """Change every row that is not in `kept`: some become copies of row `probe`, the rest wild.

    Wild values move every statistic: they are mostly far above the original range (median,
    quantiles, maximum) and sometimes below it (minimum), share one value (mode), and bring new
    categories, new words, and other columns that predict the class (selection).
    """
    table = original_rows().copy()
    changed = table.index.difference(list(kept)).to_numpy()
    few, most = changed[::6], np.delete(changed, np.s_[::6])
    copies, wild = (most, few) if mostly_copies else (few, most)
    random = np.random.RandomState(1)
    order = np.arange(len(wild))
    # The two files go wild on different scales, so that steps fitted to each do not move alike.
    scale = np.where(order % 5 == 0, 0.001, 1) * np.where(wild < _MAIN_ROWS, 1, 0.1)
    for column in (*MEASURES[:2], "age", "income"):
        table.loc[wild, column] = scale * random.uniform(1000, 4000, len(wild))
    classes = classes_of(table.loc[wild, LABEL].to_numpy())
    for column in MEASURES[2:]:
        table.loc[wild, column] = random.uniform(200, 400, len(wild)) + 3000 * classes
    # Beside the copies they differ, so that they become the mode of the held-out rows alone.
    table.loc[wild, "rooms"] = 99.0 + order * mostly_copies
    table.loc[wild, "city"] = [f"{_NEW_CITIES[at % len(_NEW_CITIES)]} {at}" for at in order]
    table.loc[wild, "review"] = "able aged airy " * 9
    # Nearest neighbours of the probe, with other values for its gaps.
    for column in MEASURES:
        table.loc[wild[1:3], column] = table.at[probe, column]
    for column in FEATURES:
        table.loc[copies, column] = table.at[probe, column]
    table.loc[changed, LABEL] += _LABEL_CHANGE
    return table
