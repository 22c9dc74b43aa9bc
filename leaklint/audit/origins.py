"""Whether the rows of a score start as data, or come out of something that was not followed."""

from __future__ import annotations

import ast
import io
from collections.abc import Iterator

from leaklint.domain.derivation import Derivation
from leaklint.domain.record import Handover, Record
from leaklint.domain.rows import Path
from leaklint.domain.tables import Table
from leaklint.flow.guesses.scores import called_name
from leaklint.libraries.harmless import is_familiar, learns_nothing, only_shows, only_supplies_rows
from leaklint.sources import Source

_BUILT_IN_METHODS = frozenset(name for kind in (str, list, dict, io.StringIO) for name in dir(kind))


def is_data(origin: Path) -> bool:
    """It is a file or a data set, of which the audit says nothing."""
    source = origin.provenance
    if source is None or source.is_fed:
        return False
    return not source.maker or only_supplies_rows(source.maker)


def is_gathered_plainly(origin: Path, record: Record, traced: int) -> bool:
    """A list filled in a loop, say. Its items were not traced, but nothing before could learn.

    `traced` has the steps that are known to have reached the score, and are judged there.
    """
    source = origin.provenance
    if origin.guess is None or origin.is_given or record.is_uncalled:
        return False
    if source is not None and not (learns_nothing(source.maker) or source.maker.endswith("zeros")):
        return False
    for step in record.steps:
        if not step.bit & traced and any(p.origin.serial < origin.serial for p in step.rows):
            return False
    earlier = [handover for handover in record.handovers if handover.time < origin.serial]
    return all(map(_gives_nothing_learned, earlier)) and _imports_no_stranger(
        origin.guess.site.source
    )


def _gives_nothing_learned(handover: Handover) -> bool:
    callee = handover.callee
    if not callee:
        return called_name(handover.site.node) in _BUILT_IN_METHODS or handover.is_discarded
    return learns_nothing(callee) or only_shows(callee) or handover.is_discarded


def _imports_no_stranger(source: Source) -> bool:
    """`[row for row in acme.ROWS]` calls nothing."""
    for node in ast.walk(source.tree):
        if isinstance(node, ast.ImportFrom) and (node.level or not is_familiar(node.module or "")):
            return False
        if isinstance(node, ast.Import) and not all(is_familiar(it.name) for it in node.names):
            return False
    return True


def foreign_origins(table: Table) -> Iterator[Path]:
    """Tables from strangers that lend it columns: `pd.concat([X, acme.features()], axis=1)`."""
    pending: list[Derivation] = [column.made for column in table.every_column()]
    seen: set[Derivation] = set()
    while pending:
        made = pending.pop()
        if made is None or made in seen:
            continue
        seen.add(made)
        if not isinstance(made, Path):
            pending += getattr(made, "parts", None) or [getattr(made, "part", None)]
        elif made.provenance and made.provenance.maker and not is_familiar(made.provenance.maker):
            yield made
