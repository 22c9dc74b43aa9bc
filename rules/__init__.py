"""The rule catalogue: a folder per rule, installed as `leaklint.catalogue`."""

from typing import NamedTuple


class Entry(NamedTuple):
    readme: str
    """The rule's page, in Markdown."""
    description: str
    """The page's first paragraph, as one line of plain text."""
    leaky: str
    """The text of a program that has the fault."""
    fixed: str
    """The text of the same program, mended."""


def entry(code: str) -> Entry:
    """The entry for a code such as `LKL101`. An unknown code is a `KeyError`."""
    from importlib.resources import files  # slow to import, and a plain check never needs it

    for folder in files(__name__).iterdir():
        if folder.name == code and code.startswith("LKL"):
            readme, leaky, fixed = (
                (folder / name).read_text(encoding="utf-8")
                for name in ("README.md", "leaky.py", "fixed.py")
            )
            return Entry(readme, _first_paragraph(readme), leaky, fixed)
    raise KeyError(code)


def _first_paragraph(markdown: str) -> str:
    paragraph = next(block for block in markdown.split("\n\n") if not block.startswith("#"))
    return " ".join(paragraph.replace("`", "").split())
