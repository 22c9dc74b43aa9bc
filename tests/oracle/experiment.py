"""Decide by experiment, from nothing but its text, whether a program leaks.

The program runs once to show which rows each model is trained on. For each such set of rows it
runs twice more with all the other rows changed:

- If the training matrix changes, held-out rows shaped it: a leak.
- In one run most held-out rows are copies of one training row. If they reach the model encoded
  unlike that row, a row's encoding depends on the side it is on: a mismatch. Comparing within a
  run, and not with the first, tells the two faults apart, as a leak also moves held-out encodings.

A program gets its rows from `pd.read_csv` (see `rows.read_file`), trains one of `harness.MODELS`,
and drops no rows: any row whose label does not reach `fit` counts as held out.
"""

from typing import NamedTuple

import numpy as np

from tests.oracle import rows
from tests.oracle.harness import record_fits


class Verdict(NamedTuple):
    leak: bool
    mismatch: bool


def run_experiment(program_text):
    """Return the `Verdict`. An error in the program itself is raised unchanged."""
    before = record_fits(program_text, rows.original_rows())
    by_training_rows = {}
    for position, fit in enumerate(before):
        if fit.used_on:
            trained = frozenset(fit.row_numbers[fit.row_numbers >= 0].tolist())
            by_training_rows.setdefault(trained, []).append(position)
    if not by_training_rows:
        raise ValueError("the program never uses a trained model")

    leak = mismatch = False
    for trained, positions in by_training_rows.items():
        probe = rows.most_telling(trained)
        for mostly_copies in (False, True):
            after = record_fits(program_text, rows.change_all_except(trained, probe, mostly_copies))
            for position in positions:
                leak |= _training_changed(before[position], after[position])
                mismatch |= mostly_copies and _copies_differ(after[position], probe)
    return Verdict(leak, mismatch)


def _training_changed(old, new):
    if not np.array_equal(old.row_numbers, new.row_numbers):
        raise ValueError("changing the held-out rows moved the split")
    return not _same(old.matrix, new.matrix)


def _copies_differ(fit, probe):
    # Rows reach `predict` with no label to number them, so the copies are known as the majority.
    encoded = fit.matrix[fit.row_numbers == probe][0]
    return any(
        matrix.shape[1] != len(encoded) or _close(matrix, encoded).all(axis=1).mean() <= 0.5
        for matrix in fit.used_on
        # Not a training score. A sampler in a pipeline only appends to the rows that it is given.
        if not _same(matrix, fit.matrix[: len(matrix)])
    )


def _same(left, right):
    return left.shape == right.shape and _close(left, right).all()


def _close(left, right):
    return np.isclose(left, right, rtol=1e-8, atol=1e-8, equal_nan=True)
