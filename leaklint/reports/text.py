"""The user's own text, made safe to print, and the wording that the formats share."""

from leaklint.findings import Finding, Problem, RelatedLocation


def printable(text: str, encoding: str = "utf-8") -> str:
    """Escape what could drive a terminal, break a line, reorder text or fail to encode."""
    if not text.isprintable():
        text = "".join(map(_visible, text))
    return text if text.isascii() else text.encode(encoding, "backslashreplace").decode(encoding)


def _visible(character: str) -> str:
    from unicodedata import category

    if character.isprintable() or category(character) == "Zs":
        return character
    return character.encode("unicode_escape").decode("ascii")


def position(at: Finding | RelatedLocation | Problem) -> str:
    """`train.py:8:12` or `churn.ipynb:cell 5:3:12`, as far as it is known."""
    # A line that starts with `::` is a command to GitHub's runner.
    path = f"./{at.path}" if at.path.lstrip().startswith("::") else at.path
    cell = None if at.cell is None else f"cell {at.cell}"
    column = None if isinstance(at, Problem) else at.column
    return ":".join(str(part) for part in (path, cell, at.line, column) if part is not None)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def fix_marks(finding: Finding) -> list[str]:
    """The level of fix that it needs, if there is one."""
    if finding.fixable:
        return ["[fixable]"]
    return ["[fixable with --unsafe-fixes]"] if finding.unsafe_fixable else []
