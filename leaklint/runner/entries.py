"""From detections, which hold syntax trees, to the entries of a report."""

import os

from leaklint import paths
from leaklint.checks.detection import Detection, Label
from leaklint.checks.evidence import Exposure
from leaklint.findings import IMPACTS, Finding, RelatedLocation
from leaklint.fingerprints import fingerprint_of
from leaklint.registry import RULES
from leaklint.results import Details, Entry, Excerpt
from leaklint.sources import Source


def one_per_mistake(detections: list[Detection]) -> list[Detection]:
    """A helper that is called twice has one mistake. Its worst use speaks for it."""
    distinct: dict[object, Detection] = {}
    for found in sorted(detections, key=lambda found: (-IMPACTS.index(found.impact), found.code)):
        distinct.setdefault((_kind_of(found), found.at.site, found.mistake), found)
    return sorted(distinct.values(), key=_order)


def identity_of(found: Detection) -> str:
    places = (found.at.site, found.mistake)
    return repr([_kind_of(found), *((s.real_path, *s.span(n)) for s, n in places)])


def _kind_of(found: Detection) -> str:
    """One edit mends a step that learns from the wrong rows, whichever rows those are."""
    learns = any(f.leaks_values or f.exposure is Exposure.REFITTED for f in found.faults[:1])
    # A helper that stops refitting on the test table still leaks into the folds.
    is_apart = found.code == "LKL103" and bool(found.faults[0].step.calls)
    return "learning" if learns and not is_apart else found.code


def _order(found: Detection) -> tuple[object, ...]:
    (source, node), mistake = found.at.site, found.mistake
    cell, line, column, *end = source.span(node)
    return source.path, cell or 0, line, column, found.code, end, mistake.node.lineno


def entry_of(found: Detection, linted: Source, details: Details, fix_level: str | None) -> Entry:
    labels = (found.at, *found.related)
    own, *related = dict.fromkeys(_excerpt(label, linted, details) for label in labels)
    at = own.location
    finding = Finding(
        code=found.code,
        name=RULES[found.code].name,
        impact=found.impact,
        message=found.message,
        help=found.help,
        path=at.path,
        cell=at.cell,
        line=at.line,
        column=at.column,
        end_line=at.end_line,
        end_column=at.end_column,
        related=tuple(excerpt.location for excerpt in related),
        fixable=fix_level == "safe",
        unsafe_fixable=fix_level == "unsafe",
    )
    return Entry(
        finding,
        (own, *related),
        fingerprint_of(found.at.site.node, found.mistake.node) if details.fingerprints else "",
        found.learners,
        identity_of(found),
        found.is_in_uncalled_function and found.at.site.source is linted,
    )


def _excerpt(label: Label, linted: Source, details: Details) -> Excerpt:
    source, node = label.site
    span = source.span(node)
    path = source.path
    if source is not linted and not os.path.isabs(linted.path):
        path = paths.relative(path, os.curdir).replace("/", os.sep)
    raw_lines = None
    if details.raw_lines and span.cell is not None:
        first, last = (source.raw_line(span.cell, line) for line in (span.line, span.end_line))
        raw_lines = first, last
    location = RelatedLocation(path, *span, label.message)
    return Excerpt(location, source.line_text(span.cell, span.line), raw_lines)
