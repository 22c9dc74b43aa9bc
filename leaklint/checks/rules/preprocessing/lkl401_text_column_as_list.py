"""LKL401: a column transformer hands a text vectoriser a list of columns."""

from collections.abc import Iterator

from leaklint.checks.detection import Detection, Label
from leaklint.checks.evidence import Evidence
from leaklint.checks.rule import Rule


def _check(evidence: Evidence) -> Iterator[Detection]:
    for given in evidence.record.column_lists:
        if len(given.names) == 1:
            help_text = f"pass `{given.names[0]!r}` without the brackets"
        else:
            help_text = (
                "give each text column a vectoriser of its own, and name it without brackets"
            )
        yield Detection(
            "LKL401",
            "large",
            f"`{given.maker}` is handed the list `{given.names!r}`, "
            "so it reads the column names instead of the text",
            help_text,
            Label(given.site, "a list, not one column"),
            (),
            given.calls,
        )


RULE = Rule("LKL401", "text-column-as-list", "A text vectoriser is handed a column list", _check)
