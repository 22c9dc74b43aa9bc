"""Time and memory of the reference transformers, beside scikit-learn's.

    python tests/benchmarks/reference_speed.py

Exits with 1 if a step takes over 3 times scikit-learn's time, or its memory grows faster than
its input.
"""

import sys
import time
import tracemalloc

import numpy as np
import pandas as pd
from sklearn import impute, preprocessing
from sklearn.feature_extraction import text

from leaklint import reference

ROWS = 100_000
REPEATS = 5
MOST_TIME_RATIO = 3
MOST_MEMORY_GROWTH = 11  # for ten times the rows


def make_inputs(rows):
    """For each kind of input, the arguments of `fit_transform`."""
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=(rows, 20))
    codes = rng.integers(200, size=(rows, 5))
    strings = pd.DataFrame(np.char.mod("c%d", codes)).add_prefix("column")
    words = np.char.mod("w%d", rng.zipf(1.3, size=(rows, 20)) % 20_000).tolist()
    return {
        "numbers": (numbers,),
        "amounts": (np.abs(numbers),),
        "gaps": (np.where(rng.random(numbers.shape) < 0.1, np.nan, numbers.round(2)),),
        "strings": (strings,),
        "integers": (codes,),
        "labels": (strings["column0"],),
        "label sets": ([row[:3] for row in np.char.mod("c%d", codes).tolist()],),
        "strings, target": (strings, rng.integers(2, size=rows)),
        "text": ([" ".join(row) for row in words],),
    }


def twins(module, name, **parameters):
    return getattr(reference, name)(**parameters), getattr(module, name)(**parameters)


CASES = [
    ("numbers", *twins(preprocessing, "StandardScaler")),
    ("numbers", *twins(preprocessing, "MinMaxScaler")),
    ("numbers", *twins(preprocessing, "Normalizer")),
    (
        "amounts",
        reference.Log1pTransformer(),
        preprocessing.FunctionTransformer(np.log1p, validate=True),
    ),
    *(
        ("gaps", *twins(impute, "SimpleImputer", strategy=strategy))
        for strategy in ("mean", "median", "most_frequent", "constant")
    ),
    *(
        (kind, *twins(preprocessing, name))
        for name in ("OneHotEncoder", "OrdinalEncoder")
        for kind in ("strings", "integers")
    ),
    ("labels", *twins(preprocessing, "LabelEncoder")),
    ("label sets", *twins(preprocessing, "MultiLabelBinarizer")),
    # These have no twin, so they stand beside the encoder that does the most similar work.
    ("strings", reference.FrequencyEncoder(), preprocessing.OrdinalEncoder()),
    *(
        ("strings, target", encoder(), preprocessing.TargetEncoder(smooth=10.0))
        for encoder in (
            reference.MeanTargetEncoder,
            reference.SmoothedTargetEncoder,
            reference.ProbabilityRatioEncoder,
            reference.WeightOfEvidenceEncoder,
        )
    ),
    ("text", *twins(text, "CountVectorizer")),
]


def seconds(step, arguments):
    start = time.process_time()
    step.fit_transform(*arguments)
    return time.process_time() - start


def peak_bytes(step, arguments):
    tracemalloc.start()
    step.fit_transform(*arguments)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def main():
    tenth, whole = make_inputs(ROWS // 10), make_inputs(ROWS)
    print(f"{'fit_transform':<42}{'input':<17}{'ms':>6}{'x sklearn':>11}{'MB':>7}{'x tenth':>9}")
    passed = True
    for kind, ours, theirs in CASES:
        times = [[seconds(step, whole[kind]) for step in (ours, theirs)] for _ in range(REPEATS)]
        our_time, their_time = np.min(times, axis=0)
        peak = peak_bytes(ours, whole[kind])
        ratio, growth = our_time / their_time, peak / peak_bytes(ours, tenth[kind])
        figures = f"{our_time * 1000:>6.0f}{ratio:>11.2f}{peak / 1e6:>7.1f}{growth:>9.1f}"
        print(f"{ours!s:<42}{kind:<17}{figures}")
        passed &= ratio <= MOST_TIME_RATIO and growth <= MOST_MEMORY_GROWTH
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
