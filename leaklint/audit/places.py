"""From places in syntax trees to plain ones, which outlive the check of a file."""

from __future__ import annotations

from leaklint.domain.site import Site
from leaklint.findings import Problem
from leaklint.paths import as_reached_from
from leaklint.scores import Place
from leaklint.sources import Source

MOST_LINES = 4
LONGEST_LINE = 200


def place_of(site: Site | Problem, linted: Source) -> Place:
    if isinstance(site, Problem):
        return Place(as_reached_from(site.path, linted.path), site.cell, site.line or 1)
    source, node = site
    span = source.span(node)
    last = span.line if hasattr(node, "body") else min(span.end_line, span.line + MOST_LINES - 1)
    lines = [source.line_text(span.cell, line) for line in range(span.line, last + 1)]
    cut = [text if len(text) <= LONGEST_LINE else f"{text[:LONGEST_LINE]}…" for text in lines]
    code = cut[0].lstrip(" \t") if len(cut) == 1 else _dedented(cut)
    return Place(as_reached_from(source.path, linted.path), span.cell, span.line, code)


def _dedented(lines: list[str]) -> str:
    import textwrap

    return textwrap.dedent("\n".join(lines))


def identity_of(site: Site) -> str:
    """The same from whichever file the place was reached."""
    node = site.node
    position = node.lineno, node.col_offset, node.end_lineno, node.end_col_offset
    return f"{site.source.real_path}:{position}"
