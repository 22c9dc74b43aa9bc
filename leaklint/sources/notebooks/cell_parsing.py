"""One cell to statements: as plain Python first, and only failing that by slower means."""

from leaklint.sources.parsing import PARSE_ERRORS, Parsed, parse_below


def parse_cell(text: str, lines_before: int) -> Parsed:
    """Parse IPython code. `lines_before` is added to the line of every node."""
    # Python would take the pasted prompt in `In [1]: x = 1` for an annotation.
    if not text.startswith("In ["):
        try:
            return Parsed(parse_below(text, lines_before), [])
        except PARSE_ERRORS:
            pass
    return _parse_ipython(text, lines_before)


def _parse_ipython(text: str, lines_before: int) -> Parsed:
    from leaklint.sources.ipython.cell_magics import read_cell_magics
    from leaklint.sources.stand_ins import in_own_scope, statements_at

    cell = read_cell_magics(text)
    body, skipped = _parse_rest(cell.code, text, lines_before)
    if skipped and cell.may_be_foreign:
        body, skipped = [], []
    if cell.runs_apart:
        body = in_own_scope(body, sees_names=not cell.in_new_process)
    return Parsed(body + statements_at(cell.effect, lines_before + 1, 0), skipped)


def _parse_rest(rest: str, whole: str, lines_before: int) -> Parsed:
    if rest != whole:
        try:
            return Parsed(parse_below(rest, lines_before), [])
        except PARSE_ERRORS:
            pass
    from leaklint.sources.recovery.broken_code import recover

    return recover(rest, lines_before)
