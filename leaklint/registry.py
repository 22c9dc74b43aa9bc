"""The list of rules. Their explanations are in the catalogue, and their logic in `checks`."""

from typing import NamedTuple


class Rule(NamedTuple):
    code: str
    name: str
    default: bool
    summary: str


RULES = {
    rule.code: rule
    for rule in (
        Rule("LKL101", "fit-before-split", True, "A step learns from rows that are split off"),
        Rule("LKL102", "fit-on-stacked", True, "A step learns from train and test stacked"),
        Rule("LKL103", "fit-before-cv", True, "A step learns outside the cross-validation folds"),
        Rule("LKL104", "target-encoding-leak", True, "A target statistic includes held-out rows"),
        Rule("LKL105", "resample-before-split", True, "Rows are oversampled before the split"),
        Rule("LKL106", "categories-before-split", False, "Categories are listed from all rows"),
        Rule("LKL201", "separate-fit", True, "A step is fitted afresh on the held-out rows"),
        Rule("LKL202", "separate-vectorizers", True, "Held-out text gets its own vocabulary"),
        Rule("LKL203", "separate-encoding", True, "Held-out rows get their own category codes"),
        Rule("LKL204", "transform-skipped", True, "Only one side passes through a fitted step"),
        Rule("LKL301", "train-test-overlap", True, "A model is trained on its held-out rows"),
        Rule("LKL302", "tuned-on-test", False, "The rows that choose a model give its last score"),
        Rule("LKL303", "target-in-features", True, "The label column is still a feature"),
        Rule("LKL304", "no-held-out-score", False, "A model is scored only on its training rows"),
        Rule("LKL401", "text-column-as-list", True, "A text vectoriser is handed a column list"),
        Rule("LKL402", "impute-before-outliers", False, "Imputation collapses IQR bounds"),
        Rule("LKL403", "unknown-categories", False, "A one-hot encoder has no handle_unknown"),
        Rule("LKL404", "codes-for-categories", False, "Unordered codes feed a linear model"),
        Rule("LKL405", "unscaled-distance-model", False, "Raw columns feed a distance model"),
    )
}
