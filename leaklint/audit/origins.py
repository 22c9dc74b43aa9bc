"""Whether the rows of a score start as data, or come out of something that was not followed."""

from __future__ import annotations

import ast
import builtins
import io
import os
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from leaklint.audit.listing import Use
from leaklint.audit.reasons import Doubt, named, remedy_for
from leaklint.domain.basis import Guess
from leaklint.domain.derivation import Derivation
from leaklint.domain.record import Handover, Record
from leaklint.domain.rows import DEEPEST_FILTER, MOST_PARTS, Path
from leaklint.domain.steps import Kind
from leaklint.domain.tables import Table
from leaklint.flow.guesses.scores import called_name
from leaklint.libraries.harmless import (
    is_familiar,
    learns_nothing,
    only_shows,
    only_supplies_rows,
)
from leaklint.sources import Source

_PLAIN_METHODS = frozenset(
    (*dir(str), *dir(list), *dir(dict), *dir(io.StringIO), "astype", "reshape", "round", "tolist")
)


def doubts_about_origins(use: Use) -> Iterator[Doubt]:
    experiment, record = use.experiment, use.record
    tables = (experiment.fit.features, experiment.used)
    trained, used = ({path.origin: None for path in table.rows} for table in tables)
    for rows in (table.rows for table in tables):
        if len(rows) >= MOST_PARTS or any(path.depth > DEEPEST_FILTER for path in rows):
            yield Doubt(experiment.site, "these rows are cut or stacked too often to follow")
    for origin in trained | used:
        if origin.guess is None or is_data(origin):
            continue
        is_split_here = origin in trained and origin in used
        if not (is_split_here and is_gathered_plainly(origin, record)):
            yield _origin_doubt(origin, origin.guess, record.is_uncalled)


def doubts_about_earlier_stages(use: Use, unlinked: Mapping[str, Sequence[str]]) -> Iterator[Doubt]:
    rows = (*use.experiment.fit.features.rows, *use.experiment.used.rows) if unlinked else ()
    for source in dict.fromkeys(path.origin.provenance for path in rows):
        for name, writers in unlinked.items():
            if not (source and f"/{source.name}".replace(" ", "/").endswith(f"/{name}")):
                continue
            # A loader that saves what it has downloaded reads its own cache.
            if others := set(writers) - {os.path.realpath(source.site.source.path)}:
                who = " and ".join(sorted(set(map(os.path.basename, others)))[:3])
                message = f"{name} is written by {who}, and was not followed from there"
                remedy = "have one program write it, by a path that the code spells out"
                yield Doubt(source.site, message, remedy)


def doubts_about_columns(use: Use) -> Iterator[Doubt]:
    for origin in _foreign_origins(use.experiment.fit.features):
        if source := origin.provenance:
            message = f"some columns come from `{source.maker}`, which is out of sight"
            yield Doubt(source.site, message, remedy_for(source.maker))


def _origin_doubt(origin: Path, guess: Guess, is_uncalled: bool) -> Doubt:
    if source := origin.provenance:
        message = f"the rows come from {named(source.maker)}, which may have learned from them"
        return Doubt(
            source.site, message, remedy_for(source.maker, "read the rows from a file here")
        )
    rows = f"the rows of `{origin.name}`" if origin.name.isidentifier() else "these rows"
    if origin.is_given and is_uncalled:
        message = f"{rows} are handed to a function that no checked file calls"
        return Doubt(guess.site, message, "audit the file that calls it as well")
    message = f"{rows} come from code that leaklint does not follow, which may have mixed them"
    return Doubt(guess.site, message, "read them from a file here, with pandas or NumPy")


def is_data(origin: Path) -> bool:
    """It is a file or a data set, of which the audit says nothing."""
    source = origin.provenance
    if source is None or source.is_fed:
        return False
    return not source.maker or only_supplies_rows(source.maker)


def is_gathered_plainly(origin: Path, record: Record) -> bool:
    """A list filled in a loop, say. Its items were not traced, but nothing before could learn."""
    source = origin.provenance
    if origin.guess is None or record.is_uncalled:
        return False
    if origin.is_given and not _binds_every_name(origin.guess.site.source):
        return False
    if source is not None and not (learns_nothing(source.maker) or source.maker.endswith("zeros")):
        return False
    before = [s for s in record.steps if any(p.origin.serial < origin.serial for p in s.rows)]
    # A statistic that met no row was only shown. Totals by group hide how each column was made.
    if any(s.kind is not Kind.STATISTIC or s.applied or s.group_keys is not None for s in before):
        return False
    earlier = [handover for handover in record.handovers if handover.time < origin.serial]
    return all(map(_gives_nothing_learned, earlier)) and _imports_no_stranger(
        origin.guess.site.source
    )


def _gives_nothing_learned(handover: Handover) -> bool:
    callee = handover.callee
    if not callee:
        return called_name(handover.site.node) in _PLAIN_METHODS or handover.is_discarded
    return learns_nothing(callee) or only_shows(callee) or handover.is_discarded


@lru_cache(maxsize=1)
def _imports_no_stranger(source: Source) -> bool:
    """`[row for row in acme.ROWS]` calls nothing."""
    for node in ast.walk(source.tree):
        if isinstance(node, ast.ImportFrom) and (node.level or not is_familiar(node.module or "")):
            return False
        if isinstance(node, ast.Import) and not all(is_familiar(it.name) for it in node.names):
            return False
    return True


@lru_cache(maxsize=1)
def _binds_every_name(source: Source) -> bool:
    """Then what seems to be given is worked out from something else, as `np.sin(x) + noise` is."""
    read: set[str] = set()
    bound = set(dir(builtins))
    for node in ast.walk(source.tree):
        if isinstance(node, ast.Name):
            (read if isinstance(node.ctx, ast.Load) else bound).add(node.id)
        elif isinstance(node, ast.alias):
            bound.add(node.asname or node.name.partition(".")[0])
        elif isinstance(name := getattr(node, "arg", None) or getattr(node, "name", None), str):
            bound.add(name)
    return read <= bound


def _foreign_origins(table: Table) -> Iterator[Path]:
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
