"""The difference between two versions of a source, cell by cell."""

from collections.abc import Iterator
from difflib import unified_diff

from leaklint.fixes.output.editing import lines_of
from leaklint.sources import Source


def diff_lines(before: Source, after: Source) -> Iterator[str]:
    """A unified diff without line ends, but for the CR of a CRLF, which `patch` needs."""
    for number, cell in before.cells.items():
        text = after.cells[number].text if number in after.cells else ""
        name = before.path if number is None else f"{before.path}:cell {number}"
        old, new = lines_of(cell.text), lines_of(text)
        if number is not None:  # a cell's last line has no line end, which is no news
            old, new = ([line.rstrip("\r\n") + "\n" for line in lines] for lines in (old, new))
        for line in unified_diff(old, new, name, name):
            yield line.removesuffix("\n")
            if not line.endswith(("\n", "\r")):
                yield "\\ No newline at end of file"
