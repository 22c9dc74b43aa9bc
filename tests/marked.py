"""Leaky scripts with markers, and whether each marker silences the leak."""

from tests.scratch import CALL, EVALUATE, FIT, HELPER, LEAKY, SETUP


def _around(middle):
    return SETUP + middle + EVALUATE


def _after_fit(comment):
    return _around(f"{FIT.rstrip()}  {comment}\n")


_SILENCED_CALL = CALL.replace("\n", "  # noqa: LKL101\n")

SILENCED = {
    "blanket": _after_fit("# noqa"),
    "code": _after_fit("# noqa: LKL101"),
    "list": _after_fit("# noqa:E501,LKL101 because"),
    "prefix": _after_fit("# NOQA: LKL1"),
    "no_space": _after_fit("#noqa: lkl101"),
    "after_another_comment": _after_fit("# type: ignore  # noqa: LKL101"),
    "last_line": _around("X_scaled = scaler.fit_transform(\n    X,\n)  # noqa: LKL101\n"),
    "first_line": _around("X_scaled = (  # noqa: LKL101\n    scaler.fit_transform(X)\n)\n"),
    "helper": _around(HELPER.replace("(table)\n", "(table)  # noqa\n") + CALL),
    "call": _around(HELPER + _SILENCED_CALL),
    "file": LEAKY + "# leaklint: noqa\n",
    "file_with_reason": "# leaklint: noqa  # a lesson\n" + LEAKY,
    "file_by_code": "# leaklint: noqa: LKL201, LKL101 - a lesson\n" + LEAKY,
    "file_by_name": "# leaklint: noqa: fit-before-split\n" + LEAKY,
    "file_for_flake8": "# flake8: noqa\n" + LEAKY,
}

STILL_FOUND = {
    "other_code": _after_fit("# noqa: LKL102"),
    "other_tool": _after_fit("# noqa: E501"),
    "line_above": _around("# noqa: LKL101\n" + FIT),
    "on_the_split": LEAKY.replace("(X_scaled, y)", "(X_scaled, y)  # noqa"),
    "block_header": _around(f"if True:  # noqa\n    {FIT}"),
    "string_in_statement": _around('X_scaled = scaler.fit_transform(\n    X, note="# noqa"\n)\n'),
    "file_marker_in_string": '"""\n# leaklint: noqa\n"""\n' + LEAKY,
    "file_other_code": "# leaklint: noqa: LKL2\n" + LEAKY,
    "one_call_of_two": _around(HELPER + _SILENCED_CALL + EVALUATE + CALL),
}
