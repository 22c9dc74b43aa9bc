"""The steps between raw features and a cross-validation, and how the folds get those features."""

import ast
import re
from copy import copy
from itertools import islice

from leaklint.fixes.change import Change, Doubt, require
from leaklint.fixes.code.other_names import has_other_name
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import (
    alike,
    assigned_name,
    called,
    holds,
    name_of,
    receiver,
    start,
)
from leaklint.fixes.code.table_types import type_of
from leaklint.fixes.code.transforms import transform_behind
from leaklint.fixes.code.variables import changes, is_steady, readers
from leaklint.fixes.edits.layout import operand
from leaklint.fixes.edits.naming import fresh_name, imported, snake_case
from leaklint.fixes.steps.folds.column_steps import ColumnSteps
from leaklint.fixes.steps.folds.column_trail import Found
from leaklint.fixes.steps.folds.frame_sources import Dummies
from leaklint.fixes.steps.folds.links import Link, Pick
from leaklint.fixes.steps.folds.pipeline_members import member_code
from leaklint.fixes.steps.folds.side_by_side import Part
from leaklint.fixes.steps.splits import Split

_NOT_YET = "the step is made after the search"
_OTHERWISE = "the search predicts rows that were prepared in another way"
RawNames = dict[tuple[ast.stmt, str], str]


class Chain:
    def __init__(
        self,
        program: Program,
        links: list[Link],
        features: ast.expr,
        labels: ast.expr | None,
        user: ast.stmt,
    ) -> None:
        self._program = program
        self.links = links
        self.features = features
        self.labels = labels
        self.resamples = any(link.labels for link in links)
        self.user = user
        self.origin = features, user, False
        """The table above the links, the statement that reads it, and whether as an array."""
        self.trail: list[Found] = []
        """The steps that overwrote single columns of that table."""
        self.dummies: Dummies | None = None
        """What makes that table of a frame, if the trail is that frame's."""
        self.parts: list[Part] = []
        """What that table is put together from, if it has no trail."""
        self.columns: ColumnSteps | None = None
        """The trail or the parts, once they are written out as a transformer."""
        self.picks: list[Pick] = []
        """The splits and slices that take the folds' rows, below the first step."""
        self.is_needed = False
        """Whether new code reads its result."""
        self.is_removed = False
        """Whether no step runs outside the folds any more."""

    def statements(self) -> set[ast.stmt]:
        return self.first_stage().union(*(link.statements for link in self.links))

    def first_stage(self) -> set[ast.stmt]:
        """The statements that learn above the links."""
        own = {one for part in self.parts for link in part.links for one in link.statements}
        return own.union(*(found.write.learners for found in self.trail))

    def label_names(self) -> set[str]:
        """The variables of the labels, before and after any sampler."""
        each = (self.labels, *(link.labels for link in self.links))
        return {name for one in each if one for name in self._program.ids_in(one)}

    def steps(self, change: Change, user: ast.stmt) -> dict[str, str]:
        """The code of each step of the pipeline, by a name for it."""
        program = self._program
        steps = {"columns": self.columns.transformer} if self.columns else {}
        if self.columns and self.columns.layout:
            steps["dummies" if self.dummies else "layout"] = self.columns.layout

        def add(word: str, code: str) -> None:
            is_fine = word not in (*steps, "model", "steps", "memory") and "__" not in f"{word}_"
            steps[word if is_fine else f"step{len(steps) + 1}"] = code

        for link in self.links:
            code = link.stand_in or member_code(
                program, change, link.subject, link.fit or link.statement, self.user
            )
            if code in steps.values() and code.isidentifier():  # one object, fitted twice
                code = f"{imported(program, change, 'sklearn.base.clone', user)}({code})"
            maker = snake_case(code.partition("(")[0].rpartition(".")[2])
            add(name_of(link.subject) or maker.removeprefix("make_"), code)
            if link.is_densified:
                maker = imported(program, change, "sklearn.preprocessing.FunctionTransformer", user)
                add("dense", f"{maker}(lambda matrix: matrix.toarray())")
        return steps

    def require_built_before(self, user: ast.stmt) -> None:
        """For a search, which is built above the `fit` that gets the features."""
        program = self._program
        require(not self.columns or start(self.columns.ready) < start(user), _NOT_YET)
        for link in self.links:
            require(not link.stand_in or start(link.statement) < start(user), _NOT_YET)
            if not link.stand_in and start(user) < start(fitted := link.fit or link.statement):
                for name in program.ids_in(link.subject) - program.declared.keys():
                    require(is_steady(program, [name], user, fitted), _NOT_YET)

    def raw_features(self, change: Change, raw_names: RawNames) -> str:
        """What the first step was given, for the rows that the folds divide."""
        users = [*(pick.statement for pick in self.picks), self.user]
        if self.columns:
            raw = self.columns.raw
        else:
            raw = self._raw(change, raw_names, self.links[0], self.links[0].data, users[0])
        for pick in self.picks:
            self.is_needed = True
            if pick.split:
                raw = self._split_too(change, raw_names, raw, pick.split, pick.side)
                continue
            raw += pick.again
            if pick.statement is not self.user:
                if (key := (pick.statement, raw)) not in raw_names:
                    word = assigned_name(pick.statement) or "rows"
                    raw_names[key] = fresh_name(self._program, change, word, "raw")
                    change.insert_before(pick.statement, f"{raw_names[key]} = {raw}")
                raw = raw_names[key]
        return raw

    def raw_labels(self, change: Change, raw_names: RawNames) -> str:
        """What the sampler was given. Empty if there is none."""
        sampler = next((link for link in self.links if link.labels), None)
        if sampler and sampler.labels and self.labels:
            return self._raw(change, raw_names, sampler, sampler.labels, self.user)
        return ""

    def pass_raw(self, change: Change, raw_names: RawNames) -> None:
        change.replaced[self.features] = self.raw_features(change, raw_names)
        if self.labels and (labels := self.raw_labels(change, raw_names)):
            change.replaced[self.labels] = labels

    def _split_too(
        self, change: Change, raw_names: RawNames, raw: str, split: Split, side: int
    ) -> str:
        """The split divides the raw table along with the others."""
        program, last, target = self._program, split.call.args[-1], split.results[-1]
        keys = [(split.statement, f"{raw}, side {one}") for one in (0, 1)]
        if keys[side] not in raw_names:
            require(last not in change.appended, "the split is given two raw tables")
            position = split.targets.index(name_of(self._picked(split))) // 2
            for key, word in zip(keys, split.targets[2 * position :], strict=False):
                raw_names[key] = fresh_name(program, change, word.strip("_") or "unused", "raw")
            change.appended[last] = raw
            change.appended[target] = ", ".join(raw_names[key] for key in keys)
            change.exclusive.add(split.call)
        return raw_names[keys[side]]

    def _picked(self, split: Split) -> ast.expr:
        return next(pick.result for pick in self.picks if pick.split is split)

    def has_raw_form(self, rows: ast.expr) -> bool:
        try:
            copy(self).pass_raw_held_out(Change(), {}, rows)
        except Doubt:
            return False
        return True

    def pass_raw_held_out(self, change: Change, raw_names: RawNames, rows: ast.expr) -> None:
        """Rows that went through the same steps are handed over as they were before them."""
        program, user = self._program, self._program.statement(rows)
        node, at = rows, user
        require(not (self.columns or self.picks), _OTHERWISE)
        is_refit = called(program.parents[rows]) == "fit"
        require(not (is_refit and self.resamples), "the model is fitted again on resampled rows")
        for link in reversed([link for link in self.links if not link.labels]):
            if called(node) == "transform" and isinstance(node, ast.Call) and node.args:
                subject, data = receiver(node), node.args[0]
            elif found := transform_behind(program, name_of(node), at, True):
                require(is_steady(program, [name_of(node)], found.finished, at), "rows change")
                subject, data, at = found.subject, found.data, found.statement
            else:
                raise Doubt(_OTHERWISE)
            require(name_of(subject) and alike(subject, link.subject), "other steps are used")
            node = data
        if node is not rows:
            change.replaced[rows] = self._raw(change, raw_names, Link(at, node, node), node, user)

    def _raw(
        self, change: Change, raw_names: RawNames, link: Link, data: ast.expr, user: ast.stmt
    ) -> str:
        """Code for the value that `data` had at the link. If it is overwritten, it is kept."""
        program, statement = self._program, link.statement
        names = program.ids_in(data)
        stored = {n.id for n in program.names_in(statement) if isinstance(n.ctx, ast.Store)}
        if statement is user or (not names & stored and is_steady(program, names, statement, user)):
            return operand(program, data) if self.picks else program.quote(data)
        # The name may be bound anew, as long as the value that it had stays as it is.
        later = map(program.statement, islice(changes(program, name_of(data), statement, user), 1))
        is_rebound = any(
            assigned_name(one) == name_of(data) and program.are_siblings(one, statement)
            for one in later
        )
        key = statement, program.text(data)
        if key not in raw_names:
            code = program.quote(data)
            if not (name_of(data) in stored or is_rebound or isinstance(data, ast.ListComp)):
                can_be_copied = type_of(program, data) not in ("", "stream", "rows")
                require(can_be_copied, "the raw table changes before the folds")
                code = f"{operand(program, data)}.copy()"
            word = name_of(data) or name_of(self.features) or "features"
            raw_names[key] = fresh_name(program, change, word, "raw")
            change.insert_before(statement, f"{raw_names[key]} = {code}")
            if not isinstance(data, ast.Name) and holds(statement, data):
                change.replaced[data] = raw_names[key]
                self.is_needed = True
        return raw_names[key]

    def remove_unused(self, change: Change, chains: list["Chain"], raw_names: RawNames) -> None:
        """Steps whose results only went to the folds no longer run outside them."""
        program = self._program
        edited: list[ast.expr | ast.stmt] = [*change.replaced, *change.removed]
        gone = {n for node in edited for n in program.names_in(node)}
        for link in reversed(self.links):
            if link.statement in change.removed or link.statement is self.user:
                continue
            if link.statistics or any(chain.is_needed or chain.columns for chain in chains):
                return
            results = [n for n in program.names_in(link.statement) if isinstance(n.ctx, ast.Store)]
            needs = [r for name in results for r in readers(program, name.id, link.statement)]
            fitted = link.fit or link.statement
            if subject := name_of(link.subject):
                needs += readers(program, subject, fitted)
                needs = [need for need in needs if not holds(link.statement, need)]
            is_own = link.fit is None or not assigned_name(link.fit)
            is_own &= not (subject and has_other_name(program, subject, fitted))
            if not is_own or not gone.issuperset(needs):
                is_unread = all(
                    r in gone for n in results for r in readers(program, n.id, link.statement)
                )
                if link.fit and is_unread:  # it only applies a fit that other code still needs
                    change.removed.append(link.statement)
                    self._drop_raw_names(change, chains, raw_names, gone | set(results))
                return
            for statement in filter(None, (link.statement, link.fit)):
                change.removed.append(statement)
                gone.update(program.names_in(statement))
        self.is_removed = True
        self._drop_raw_names(change, chains, raw_names, gone)

    def _drop_raw_names(
        self, change: Change, chains: list["Chain"], raw_names: RawNames, gone: set[ast.Name]
    ) -> None:
        """Nothing overwrites the raw tables now, unless later code does."""
        program = self._program
        for (statement, name), raw in raw_names.items():
            users = [chain.user for chain in chains]
            later = [m for user in users for m in changes(program, name, statement, user)]
            is_kept = f"{raw} = {name}" in change.before.get(statement, ())
            if is_kept and statement in change.removed and gone.issuperset(later):
                change.before[statement].remove(f"{raw} = {name}")
                if not change.before[statement]:
                    del change.before[statement]
                change.replaced = {
                    node: re.sub(rf"\b{raw}\b", name, code)
                    for node, code in change.replaced.items()
                }
