"""The target of a supervised encoder, as columns of numbers."""

from typing import Any

import numpy as np
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_array

from leaklint.reference._base import Array, check_option
from leaklint.reference._codes import Encoder


class SupervisedEncoder(Encoder):
    _needs_target = True

    def _fit_target(self, y: Any, codes: Array, target_type: str) -> Array:
        """One column for a quantity, or for the greater of two classes; else one for each class."""
        check_option("target_type", target_type, ("auto", "classes", "continuous"))
        if y is None:
            name = type(self).__name__
            raise ValueError(f"{name} requires y to be passed, but the target y is None")
        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        check_consistent_length(codes, y)
        if target_type == "auto":
            continuous = type_of_target(y, input_name="y", raise_unknown=True) == "continuous"
        else:
            continuous = target_type == "continuous"
        self.classes_ = None if continuous else np.unique(y)
        if self.classes_ is None:
            return np.asarray(y, dtype=np.float64)[:, np.newaxis]
        encoded = self.classes_ if len(self.classes_) > 2 else self.classes_[-1:]
        return np.asarray(y[:, np.newaxis] == encoded, dtype=np.float64)
