"""Where a finding stands: once, in the file that has to be edited."""

from __future__ import annotations

import ast
import os
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from leaklint.checks.detection import Detection, Label
from leaklint.checks.evidence import Exposure
from leaklint.domain.overlap import parting_cut
from leaklint.domain.record import Record
from leaklint.domain.site import Site
from leaklint.flow.guesses.functions import seems_a_bundled_loader
from leaklint.sources import Source

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
Position = tuple[str, int, int, int | None, int | None]


class Shown(NamedTuple):
    """A finding that a module has when it is checked by itself."""

    code: str
    way: tuple[Position, ...]
    story: frozenset[Position]
    needs_no_caller: bool

    @classmethod
    def of(cls, found: Detection) -> Shown:
        way = tuple(map(_position, found.way))
        story = frozenset(_position(label.site) for label in found.related).difference(way)
        return cls(found.code, way, story, found.is_in_uncalled_function)


class Placement(NamedTuple):
    linted: Source
    records: list[Record]
    shown_by: Callable[[Source], list[Shown]]
    may_leave_file: bool
    is_own: Callable[[Source], bool] = lambda _: True
    """No finding stands in an installed package."""

    def place(self, found: Detection) -> Detection | None:
        """None for a mistake that is left to another file's own check."""
        # The outermost entry of an uncalled function is its own definition.
        calls = [site for site in found.calls if not isinstance(site.node, _DEFINITIONS)]
        way = (*(site for site in calls if site.node is not found.at.site.node), found.at.site)
        found = found._replace(way=way, is_in_uncalled_function=len(calls) < len(found.calls))
        if found.at.site.source is self.linted:
            return _standing_in(self.linted, found)
        own = [site for site in way if site.source is self.linted]
        if not own:
            return self._in_another_stage(found)
        is_import = isinstance(own[-1].node, ast.Import | ast.ImportFrom | ast.Pass)
        if is_import and not any(label.site.source is self.linted for label in found.related):
            return None
        home = self._module_that_shows(found)
        if self.may_leave_file:
            home = _bundled_loader(found) or home
        if home is not None and not self.may_leave_file:
            return None
        if home is None and self.may_leave_file:
            home = self._file_that_completes(found)
        if home is None or home is self.linted or not self.is_own(home):
            return _standing_in(self.linted, found)
        formerly = [(code, site) for site in own[-1:] for code in _codes_of(found)]
        return _standing_in(home, found._replace(formerly=(*found.formerly, *formerly)))

    def _in_another_stage(self, found: Detection) -> Detection | None:
        """No call leads there: another program, or a node of a graph, makes the mistake."""
        files = [site.source for site in found.way if self.is_own(site.source)]
        if not (self.may_leave_file and files):
            return None
        home = self._module_that_shows(found) or self._file_that_completes(found)
        return _standing_in(home if home and home in files else files[0], found)

    def _module_that_shows(self, found: Detection) -> Source | None:
        ours = Shown.of(found)
        for module in dict.fromkeys(site.source for site in reversed(found.way)):
            if module is self.linted:
                break
            for theirs in self.shown_by(module) if self.is_own(module) else ():
                if theirs.needs_no_caller and ours.way[-len(theirs.way) :] == theirs.way:
                    if found.faults or theirs.code == ours.code:
                        return module
                elif theirs.way[-1] == ours.way[-1] and theirs.code == ours.code:
                    # The module's own `main` goes the same way, to the same split and score.
                    if theirs.story == ours.story:
                        return module
        return None

    def _file_that_completes(self, found: Detection) -> Source | None:
        """That of the innermost function that leads to the step and to what makes it wrong."""
        ours = (*found.calls, found.at.site)
        depths = [_shared_depth(ours, theirs) for theirs in self._ways_to_the_other_half(found)]
        return ours[max(depths)].source if depths else None

    def _ways_to_the_other_half(self, found: Detection) -> Iterator[tuple[Site, ...]]:
        if found.cause:
            yield found.cause
        for fault in found.faults[:1]:
            cut, experiment = fault.cut, fault.experiment
            if cut is not None and fault.exposure is Exposure.LEAKED and not cut.is_folds:
                yield (*cut.calls, cut.site)
            elif fault.exposure is not Exposure.SKIPPED:
                yield (*experiment.fit.calls, experiment.fit.site)
                if fault.exposure is Exposure.REFITTED and not experiment.implied:
                    # An `evaluate(path)` that refits and scores is wrong whoever calls it.
                    yield (*experiment.calls, experiment.site)
            elif fault.step.site.source is not self.linted:
                yield (*fault.step.calls, fault.step.site)
        told = {label.site for label in found.related}
        for record in () if found.faults else self.records:
            for experiment in record.experiments:
                fit = experiment.fit
                if (found.at.site, found.calls) == (fit.site, fit.calls):
                    cut = parting_cut(fit.features.rows, experiment.used.rows)
                    if cut is not None and cut.site_of(experiment.used.rows) in told:
                        yield (*cut.calls, cut.site)


def _bundled_loader(found: Detection) -> Source | None:
    """A data set that comes ready scaled is one mistake, however many examples split it."""
    modules = (
        body.source
        for call, body in pairwise(found.way)
        if seems_a_bundled_loader(call.node, body.source.path)
    )
    return next(modules, None) if found.faults else None


def _shared_depth(ours: tuple[Site, ...], theirs: tuple[Site, ...]) -> int:
    """How many calls two ways take together."""
    pairs = enumerate(zip(ours, theirs, strict=False))
    parted = (depth for depth, (mine, other) in pairs if mine != other)
    return next(parted, min(len(ours), len(theirs)) - 1)


def _standing_in(home: Source, found: Detection) -> Detection:
    """A fault in a module that `home` imports is reported on the call that leads there."""
    at, related = found.at, list(found.related)
    last = max(index for index, site in enumerate(found.way) if site.source is home)
    calls = [site for site in found.way[:last] if site.source is home]
    if at.site.source is not home:
        related.insert(0, at)
        at = _entered_at(found.way[last])
        found = _reworded(found, at.site)
    elif calls and calls[-1].node.lineno != at.site.node.lineno:
        related.insert(0, _entered_at(calls[-1]))
    if found.way[0].source is not home:
        related.append(_entered_at(found.way[0]))
    distinct = {label.site.node: label for label in reversed(related)}
    distinct.pop(at.site.node, None)
    kept = tuple(label for label in related if distinct.get(label.site.node) is label)
    return found._replace(at=at, related=kept, calls=tuple(calls))


def _reworded(found: Detection, call: Site) -> Detection:
    """A module's own variables mean nothing where it is called, unless it is named too."""
    if found.describe_at is None:
        module = os.path.basename(found.at.site.source.path)
        return found._replace(message=f"in {module}, {found.message}")
    message, help_text = found.describe_at(call)
    return found._replace(message=message, help=help_text)


def _entered_at(site: Site) -> Label:
    is_import = isinstance(site.node, ast.Import | ast.ImportFrom)
    if isinstance(site.node, ast.Pass):  # what `%run` is read as
        return Label(site, "run here")
    return Label(site, "imported here" if is_import else "called here")


def _codes_of(found: Detection) -> tuple[str, ...]:
    return (found.code, *(code for code, _ in found.formerly))


def _position(site: Site) -> Position:
    node = site.node
    return site.source.path, node.lineno, node.col_offset, node.end_lineno, node.end_col_offset
