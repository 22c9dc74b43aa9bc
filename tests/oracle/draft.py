"""A program being written: its lines, its names, and the tables that it holds so far."""

import re
from dataclasses import dataclass
from itertools import count

from tests.oracle.rows import COLUMNS, LABEL

_MODULES = {
    "imblearn.over_sampling": "RandomOverSampler SMOTE",
    "scipy.stats": "zscore",
    "sklearn.compose": "ColumnTransformer make_column_transformer",
    "sklearn.decomposition": "PCA TruncatedSVD",
    "sklearn.ensemble": "RandomForestClassifier",
    "sklearn.feature_extraction.text": "CountVectorizer HashingVectorizer TfidfVectorizer",
    "sklearn.feature_selection": "SelectKBest f_classif",
    "sklearn.impute": "KNNImputer SimpleImputer",
    "sklearn.linear_model": "LogisticRegression",
    "sklearn.metrics": "accuracy_score f1_score",
    "sklearn.model_selection": "GridSearchCV KFold ShuffleSplit StratifiedKFold cross_val_score "
    "cross_validate train_test_split",
    "sklearn.neighbors": "KNeighborsClassifier",
    "sklearn.preprocessing": "KBinsDiscretizer LabelEncoder MaxAbsScaler MinMaxScaler Normalizer "
    "OneHotEncoder OrdinalEncoder PolynomialFeatures QuantileTransformer RobustScaler "
    "StandardScaler TargetEncoder scale",
    "sklearn.svm": "SVC",
    "sklearn.tree": "DecisionTreeClassifier",
}
_MISLEADING = {"train": "test", "test": "train", "valid": "training", "all": "train_only"}
_NEUTRAL = ("alpha", "block", "chunk", "item", "obj", "piece", "thing", "tmp")


@dataclass
class Part:
    """One table. `y` names its labels once they are apart from it."""

    role: str
    x: str
    y: str | None = None
    has_label_column: bool = False

    @property
    def labelled(self):
        return self.has_label_column or self.y is not None


class Draft:
    def __init__(self, random):
        self.random = random
        self.naming = random.choices(["honest", "neutral", "misleading"], [2, 1, 1])[0]
        self.traits = [f"{self.naming} names"]
        self.parts = []
        """The training table first."""
        self.parent = None
        """The table that the parts were cut from, until a step makes them differ from it."""
        self.columns = list(COLUMNS)
        self.x_type = "frame"
        self.y_type = "frame"
        self.resampled = False
        self.pipeline_module = "sklearn.pipeline"
        self._definitions = []
        self._lines = []
        self._indent = ""
        self._taken = set()

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, *choices):
        return self.random.choice(choices)

    def name(self, stem, role=None):
        """A name not yet used, in this program's style of naming."""
        if self.naming == "neutral":
            stem = self.pick(*_NEUTRAL)
        elif role:
            stem += "_" + (_MISLEADING[role] if self.naming == "misleading" else role)
        candidates = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
        name = next(candidate for candidate in candidates if candidate not in self._taken)
        self._taken.add(name)
        return name

    def write(self, *lines):
        self._lines += [self._indent + line for line in lines]

    def assign(self, stem, expression, role=None):
        name = self.name(stem, role)
        self.write(f"{name} = {expression}")
        return name

    def define(self, *lines):
        self._definitions += [*lines, ""]

    def open_block(self, header):
        """The rest of the program is its body."""
        self.write(header)
        self._indent += "    "

    def detach_labels(self):
        self.parent = None
        for part in self.parts:
            if part.has_label_column:
                part.y = self.assign("y", f'{part.x}["{LABEL}"]', part.role)
                part.x = self.assign("X", f'{part.x}.drop(columns="{LABEL}")', part.role)
                part.has_label_column = False

    def text(self):
        """The imports, one blank line, and the code."""
        code = "\n".join([*self._definitions, *self._lines]) + "\n"
        imports = ["import numpy as np", "import pandas as pd"]
        for module, names in {**_MODULES, self.pipeline_module: "Pipeline make_pipeline"}.items():
            for name in names.split():
                mention = re.compile(rf"\b{name}\b")
                if mention.search(code):
                    statement, spelling = self._import(module, name)
                    imports.append(statement)
                    code = mention.sub(spelling, code)
        return "\n".join(dict.fromkeys(imports)) + "\n\n" + code

    def _import(self, module, name):
        package, _, last = module.rpartition(".")
        if self.chance(0.1):
            return f"from {package} import {last}", f"{last}.{name}"
        if self.chance(0.1):
            alias = self.name("Tool" if name[0].isupper() else "tool")
            return f"from {module} import {name} as {alias}", alias
        return f"from {module} import {name}", name
