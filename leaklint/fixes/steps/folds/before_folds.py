"""The whole-table steps between raw features and a cross-validation."""

import ast
from itertools import islice

from leaklint.fixes.change import Change, Doubt, require
from leaklint.fixes.code.other_names import has_other_name
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import (
    COMPOSITES,
    FITTING,
    alike,
    assigned_name,
    called,
    holds,
    name_of,
    receiver,
    start,
)
from leaklint.fixes.code.transforms import framed, resampling, transform_behind
from leaklint.fixes.code.variables import (
    changes,
    definition,
    is_steady,
    readers,
    value_of,
)
from leaklint.fixes.edits.layout import take_code
from leaklint.fixes.edits.naming import fresh_name, imported, snake_case
from leaklint.fixes.steps.folds.column_steps import ColumnSteps, column_steps_before
from leaklint.fixes.steps.folds.links import Link, link_behind, stand_in_behind
from leaklint.fixes.steps.folds.pipeline_members import (
    fits_in_pipeline,
    needs_column_names,
)
from leaklint.fixes.steps.splits import Split, as_split

_NOT_YET = "the step is made after the search"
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
        self._user = user
        self.columns: ColumnSteps | None = None
        """Steps on single columns, which come before the links."""
        self.split: tuple[Split, int] | None = None
        """One that lies within the chain, and the side that goes on to the folds."""
        self.is_needed = False
        """Whether new code reads its result."""
        self.is_removed = False
        """Whether no step runs outside the folds any more."""

    def statements(self) -> set[ast.stmt]:
        own = {s for link in self.links for s in (link.statement, link.fit) if s is not None}
        return own.union(self.columns.statements if self.columns else ())

    def steps(self, change: Change, user: ast.stmt) -> dict[str, str]:
        """The code of each step of the pipeline, by a name for it."""
        program = self._program
        steps = {"columns": self.columns.transformer} if self.columns else {}

        def add(word: str, code: str) -> None:
            is_fine = word not in (*steps, "model", "steps", "memory") and "__" not in f"{word}_"
            steps[word if is_fine else f"step{len(steps) + 1}"] = code

        for link in self.links:
            if link.stand_in:
                add(snake_case(link.stand_in.partition("(")[0].rpartition(".")[2]), link.stand_in)
                continue
            add(
                name_of(link.subject) or snake_case(called(link.subject)),
                take_code(program, change, link.subject)
                if isinstance(link.subject, ast.Call)
                else name_of(link.subject),
            )
            if link.is_densified:
                maker = imported(program, change, "sklearn.preprocessing.FunctionTransformer", user)
                add("dense", f"{maker}(lambda matrix: matrix.toarray())")
        return steps

    def require_built_before(self, user: ast.stmt) -> None:
        program = self._program
        is_below = not self.columns or max(map(start, self.columns.statements)) < start(user)
        require(is_below, _NOT_YET)
        for link in self.links:
            require(not link.stand_in or start(link.statement) < start(user), _NOT_YET)
            names = set() if link.stand_in else program.ids_in(link.subject)
            for name in names - program.declared.keys():
                is_same = definition(program, name, user) is definition(program, name, self._user)
                require(is_same, _NOT_YET)

    def pass_raw(self, change: Change, raw_names: RawNames) -> None:
        """Hand the cross-validation what the first step was given."""
        if self.columns:
            change.replaced[self.features] = self.columns.raw + self.columns.part
        elif self.split:
            change.replaced[self.features] = self._split_too(change, raw_names, *self.split)
        else:
            first = self.links[0]
            raw = self._raw(change, raw_names, first, first.data, self._user)
            change.replaced[self.features] = raw
        sampler = next((link for link in self.links if link.labels), None)
        if sampler and sampler.labels and self.labels:
            labels = self._raw(change, raw_names, sampler, sampler.labels, self._user)
            change.replaced[self.labels] = labels

    def _split_too(self, change: Change, raw_names: RawNames, split: Split, side: int) -> str:
        """The split divides the raw table along with the others."""
        program, first = self._program, self.links[0]
        self.is_needed = True
        raw = self._raw(change, raw_names, first, first.data, split.statement)
        if (key := (split.statement, raw)) not in raw_names:
            last, target = split.call.args[-1], split.results[-1]
            require(last not in change.appended, "the split is given two raw tables")
            name = fresh_name(program, change, name_of(self.features) or "train", "raw")
            unused = fresh_name(program, change, "held_out_raw")
            raw_names[key], pair = name, (name, unused)[:: 1 - 2 * side]
            change.appended[last] = raw
            change.appended[target] = ", ".join(pair)
            change.exclusive.add(split.call)
        return raw_names[key]

    def pass_raw_held_out(self, change: Change, raw_names: RawNames, rows: ast.expr) -> None:
        """Rows that went through the same steps are handed over as they were before them."""
        program, user = self._program, self._program.statement(rows)
        node, at = rows, user
        require(
            not (self.columns or self.split),
            "the search predicts rows that were prepared in another way",
        )
        is_refit = called(program.parents[rows]) == "fit"
        require(not (is_refit and self.resamples), "the model is fitted again on resampled rows")
        for link in reversed([link for link in self.links if not link.labels]):
            if called(node) == "transform" and isinstance(node, ast.Call) and node.args:
                subject, data = receiver(node), node.args[0]
            elif found := transform_behind(program, name_of(node), at, True):
                require(is_steady(program, [name_of(node)], found.finished, at), "rows change")
                subject, data, at = found.subject, found.data, found.statement
            else:
                raise Doubt("the search predicts rows that were prepared in another way")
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
            return program.quote(data)
        # The name may be bound anew, as long as the value that it had stays as it is.
        later = map(program.statement, islice(changes(program, name_of(data), statement, user), 1))
        is_rebound = any(
            assigned_name(one) == name_of(data) and program.are_siblings(one, statement)
            for one in later
        )
        require(name_of(data) in stored or is_rebound, "the raw table changes before the folds")
        key = statement, name_of(data)
        if key not in raw_names:
            raw_names[key] = fresh_name(program, change, name_of(data), "raw")
            change.insert_before(statement, f"{raw_names[key]} = {name_of(data)}")
        return raw_names[key]

    def remove_unused(self, change: Change, chains: list["Chain"], raw_names: RawNames) -> None:
        """Steps whose results only went to the folds no longer run outside them."""
        program = self._program
        edited: list[ast.expr | ast.stmt] = [*change.replaced, *change.removed]
        gone = {n for node in edited for n in program.names_in(node)}
        for link in reversed(self.links):
            if link.statement in change.removed or link.statement is self._user:
                continue
            if any(chain.is_needed or chain.columns for chain in chains):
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
            users = [chain._user for chain in chains]
            later = [m for user in users for m in changes(program, name, statement, user)]
            is_kept = f"{raw} = {name}" in change.before.get(statement, ())
            if is_kept and statement in change.removed and gone.issuperset(later):
                change.before[statement].remove(f"{raw} = {name}")
                if not change.before[statement]:
                    del change.before[statement]
                change.replaced = {n: name if c == raw else c for n, c in change.replaced.items()}


def chain_behind(
    program: Program,
    change: Change,
    features: ast.expr | None,
    labels: ast.expr | None,
    last: ast.stmt,
    learners: set[ast.stmt],
    column_steps: dict[ast.stmt, ColumnSteps] | None,
) -> Chain:
    """`last` reads the features. With `column_steps`, the chain has to start with some."""
    if features is None:
        raise Doubt("the features are not in sight")
    links: list[Link] = []
    node, user, target = features, last, labels
    node = node if needs_column_names(program) else framed(node) or node
    at_labels = user
    through: tuple[Split, int] | None = None
    while True:
        link = link_behind(program, node, user) or stand_in_behind(program, change, node, user)
        is_covered = learners <= {one for each in links for one in (each.statement, each.fit)}
        split = as_split(program, definition(program, name_of(node), user))
        if link is None and split and not (through or is_covered or column_steps is not None):
            require(is_steady(program, [name_of(node)], split.statement, user), "the table changes")
            position, side = divmod(split.targets.index(name_of(node)), 2)
            through, node, user = (split, side), split.call.args[position], split.statement
            target = None  # which no step above the split has learned from
            continue
        if link is None:
            break
        require(not (through and link.labels), "the rows are resampled before the split")
        require(
            is_steady(program, [name_of(node)], link.finished or link.statement, user),
            "the table changes",
        )
        if link.labels:
            results = resampling(link.statement)[1]
            is_paired = results == [name_of(node), name_of(target)]
            is_paired &= is_steady(program, results[1:], link.statement, at_labels)
            require(is_paired, "the labels are not those of the sampler")
            target, at_labels = link.labels, link.statement
        for given in link.taught:
            names = program.ids_in(given)
            is_same = alike(given, target) and is_steady(
                program, names, link.fit or link.statement, at_labels
            )
            require(is_same, "the step learns from other labels than the model")
        links.insert(0, link)
        node, user = link.data, link.statement
    chain = Chain(program, links, features, labels, last)
    chain.split = through
    if column_steps is not None:
        is_by_name = any(called(value_of(program, one.subject)) in COMPOSITES for one in links)
        require(not is_by_name, "a later step may need the order of the columns")
        chain.columns = column_steps_before(program, change, node, user, column_steps)
    require(links or chain.columns, "the step's result is changed before the folds")
    for link in (link for link in links if not link.stand_in):
        for name in program.ids_in(link.subject):
            since = changes(program, name, link.statement, last)
            is_same = all(getattr(program.parents[m], "attr", "") in FITTING for m in since)
            require(is_same, f"`{name}` changes before the folds")
        if link.statement is last and not link.fit and (name := name_of(link.subject)):
            # It was fitted within the call of the folds, and only its clones will be.
            is_read = readers(program, name, last) or has_other_name(program, name, last)
            require(not is_read, f"other code needs `{name}`")
        require(fits_in_pipeline(program, link.subject), "a step may not work in a pipeline")
        is_nested = "pipeline" in called(value_of(program, link.subject)).lower()
        require(not (chain.resamples and is_nested), "imbalanced-learn's pipeline cannot nest")
    objects = [name_of(link.subject) for link in links if name_of(link.subject)]
    require(len(set(objects)) == len(objects), "one object is fitted twice")
    return chain
