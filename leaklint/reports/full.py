"""Each finding with the lines that tell its story."""

from collections.abc import Iterator
from itertools import groupby

from leaklint.reports import Style
from leaklint.reports.concise import headline, paint
from leaklint.reports.text import printable
from leaklint.results import Entry, Excerpt, Run

_MOST_CHARACTERS = 160
_CONTEXT_CHARACTERS = 40


def render(run: Run, style: Style) -> Iterator[str]:
    for entry in run.entries:
        yield headline(entry.finding, style)
        yield from _story(entry, style)
        if entry.finding.help:
            label = paint("help:", style, fg="green", bold=True)
            yield f"  {label} {printable(entry.finding.help, style.encoding)}"
        yield ""


def _story(entry: Entry, style: Style) -> Iterator[str]:
    own = entry.excerpts[0]

    def line_of(excerpt: Excerpt) -> tuple[bool, str, int, int]:
        at = excerpt.location
        return at.path != own.location.path, at.path, at.cell or 0, at.line

    width = max(4, *(len(str(excerpt.location.line)) + 1 for excerpt in entry.excerpts))
    margin = paint(f"{'':{width}} |", style, fg="blue")
    heading = (own.location.path, 0)
    for (elsewhere, path, cell, line), excerpts in groupby(
        sorted(entry.excerpts, key=line_of), line_of
    ):
        if (path, cell) != heading:
            heading = (path, cell)
            names = [path] * elsewhere + [f"cell {cell}"] * bool(cell)
            yield paint(f"{'':{width - 2}}--> {':'.join(names)}", style, fg="blue")
        last_shown = None
        for excerpt in excerpts:
            before, marked, after = (_shown(part, style) for part in _cut(excerpt))
            if (shown := (before + marked + after).rstrip()) != last_shown:
                last_shown = shown
                yield f"{paint(f'{line:{width}} |', style, fg='blue')} {shown}"
            mark, colour = ("^", "red") if excerpt is own else ("-", "cyan")
            note = f"{mark * max(1, _width(marked))} {excerpt.location.message}".rstrip()
            yield f"{margin} {' ' * _width(before)}{paint(note, style, fg=colour)}"


def _cut(excerpt: Excerpt) -> tuple[str, str, str]:
    """The line before, in and after the place, shortened if it is very long."""
    at, text = excerpt.location, excerpt.text.rstrip()
    start = at.column - 1
    end = at.end_column - 1 if at.end_line == at.line else len(text)
    before, marked, after = text[:start], text[start:end], text[end:]
    if len(text) > _MOST_CHARACTERS:
        if len(before) > _CONTEXT_CHARACTERS:
            before = "..." + before[-_CONTEXT_CHARACTERS:]
        room = _MOST_CHARACTERS - len(before)
        if len(marked) > room:
            marked, after = marked[:room], "..."
        elif len(marked) + len(after) > room:
            after = after[: room - len(marked)] + "..."
    return before, marked, after


def _shown(text: str, style: Style) -> str:
    return printable(text.replace("\t", "    "), style.encoding)


def _width(text: str) -> int:
    """Terminal columns: two for most CJK characters and emoji, none for accents."""
    if text.isascii():
        return len(text)
    from unicodedata import category, east_asian_width

    return sum(
        0 if category(character) in ("Mn", "Me") else 1 + (east_asian_width(character) in "WF")
        for character in text
    )
