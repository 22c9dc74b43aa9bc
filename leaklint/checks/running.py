"""The list of checks, and running those that are selected."""

from collections.abc import Callable, Collection, Iterable

from leaklint.checks.detection import Detection
from leaklint.checks.evidence import Evidence
from leaklint.checks.rules import (
    categories_before_split,
    codes_for_categories,
    fit_before_cv,
    fit_before_split,
    fit_on_stacked,
    impute_before_outliers,
    no_held_out_score,
    resample_before_split,
    separate_encoding,
    separate_fit,
    separate_vectorizers,
    target_encoding_leak,
    target_in_features,
    text_column_as_list,
    train_test_overlap,
    transform_skipped,
    tuned_on_test,
    unknown_categories,
    unscaled_distance_model,
)
from leaklint.checks.step_faults import detect_step_faults
from leaklint.checks.wording import placed
from leaklint.domain.record import Record
from leaklint.sources import Source

STEP_RULES = (
    fit_before_split.RULE,
    fit_on_stacked.RULE,
    fit_before_cv.RULE,
    target_encoding_leak.RULE,
    resample_before_split.RULE,
    categories_before_split.RULE,
    separate_fit.RULE,
    separate_vectorizers.RULE,
    separate_encoding.RULE,
)
CHECKS: dict[str, Callable[[Evidence], Iterable[Detection]]] = {
    "LKL204": transform_skipped.check,
    "LKL301": train_test_overlap.check,
    "LKL302": tuned_on_test.check,
    "LKL303": target_in_features.check,
    "LKL304": no_held_out_score.check,
    "LKL401": text_column_as_list.check,
    "LKL402": impute_before_outliers.check,
    "LKL403": unknown_categories.check,
    "LKL404": codes_for_categories.check,
    "LKL405": unscaled_distance_model.check,
}


def run_checks(records: list[Record], source: Source, codes: Collection[str]) -> list[Detection]:
    """One detection for each rule, place and way of getting there."""
    evidence = [Evidence(record) for record in records]
    found = detect_step_faults(evidence, {r.code: r for r in STEP_RULES if r.code in codes})
    for code, check in CHECKS.items():
        if code in codes:
            found += [detection for run in evidence for detection in check(run)]
    distinct: dict[object, Detection] = {}
    for detection in found:
        if here := placed(detection, source):
            distinct.setdefault((here.code, here.at.site, here.calls), here)
    return list(distinct.values())
