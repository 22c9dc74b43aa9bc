"""Errors that end a run, and the wording that they share."""

import os
from collections.abc import Iterable


class ConfigurationError(ValueError):
    """An option, a settings file or a baseline is wrong. The message says which, and how."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of a message about a mistyped word: empty if nothing known is like it."""
    from difflib import get_close_matches

    by_lower_case = {candidate.lower(): candidate for candidate in known}
    matches = get_close_matches(word.lower(), by_lower_case, n=1)
    return f"; did you mean `{by_lower_case[matches[0]]}`?" if matches else ""


def os_reason(error: OSError) -> str:
    reason = error.strerror or str(error)
    return reason[:1].lower() + reason[1:]


def describe_failure(error: BaseException) -> str:
    """One line for an exception that nothing expected, with enough in it for a bug report."""
    if isinstance(error, MemoryError):
        return "ran out of memory"
    place = ""
    trace = error.__traceback__
    while trace is not None:
        place = f" at {os.path.basename(trace.tb_frame.f_code.co_filename)}:{trace.tb_lineno}"
        trace = trace.tb_next
    detail = f": {str(error)[:200]}" if str(error) else ""
    return f"internal error ({type(error).__name__}{place}{detail}); this is a bug in leaklint"
