"""Following the features of a cross-validation backwards, through the steps that made them."""

import ast

from leaklint.fixes.change import Change, Doubt, applies_if, require
from leaklint.fixes.code.other_names import has_other_name
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import (
    INLINE_SCOPES,
    alike,
    assigned_name,
    assigned_value,
    called,
    keyword,
    name_of,
    start,
)
from leaklint.fixes.code.table_types import type_of
from leaklint.fixes.code.transforms import framed, resampling
from leaklint.fixes.code.variables import changes, definition, is_steady, readers, value_of
from leaklint.fixes.steps.folds.before_folds import Chain
from leaklint.fixes.steps.folds.column_trail import Found, column_trail, dummies_behind
from leaklint.fixes.steps.folds.column_writes import BY_COLUMN_STEPS
from leaklint.fixes.steps.folds.links import Link, Pick, link_behind, stand_in_behind
from leaklint.fixes.steps.folds.model_needs import needs_column_names
from leaklint.fixes.steps.folds.pipeline_members import class_of, fits_in_pipeline
from leaklint.fixes.steps.folds.side_by_side import Part, columns_of_frame, stacked_parts
from leaklint.fixes.steps.splits import as_split

CHANGED = "the step's result is changed before the folds"


def chain_behind(
    program: Program,
    change: Change,
    tables: tuple[ast.expr | None, ast.expr | None],
    last: ast.stmt,
    learners: set[ast.stmt],
    by_column: bool,
) -> Chain:
    """`last` reads the features and the labels. With `by_column`, steps on columns come first."""
    features, labels = tables
    if features is None:
        raise Doubt("the features are not in sight")
    tracer = _Tracer(program, change, features, labels, last)
    links, trail, dummies, parts = tracer.links, [], None, []
    while True:
        if tracer.passes_link():
            continue
        missing = learners.difference(*(link.statements for link in links))
        if by_column:
            if _covers(trail := column_trail(program, tracer.node, tracer.user), missing):
                break
            if dummies := dummies_behind(program, tracer.node, tracer.user):
                trail = column_trail(program, dummies.data, program.statement(dummies.call))
                if _covers(trail, missing):
                    break
            trail, dummies = [], None
            if missing and (parts := tracer.parts()):
                each = (link.statements for part in parts for link in part.links)
                require(not missing.difference(*each), CHANGED)
                break
        elif not missing:
            break
        is_passed = tracer.passes_other()
        applies_if(is_passed or missing, "no step overwrites single columns")
        require(is_passed, CHANGED)
    chain = Chain(program, links, features, labels, last)
    chain.picks = tracer.picks
    chain.dummies, chain.parts = dummies, parts
    require(links or trail or parts, CHANGED)
    if any(pick.is_of_columns for pick in tracer.picks):
        require(not (trail or parts or tracer.is_bare), CHANGED)
        _require_same_columns(program, chain)
    chain.trail, chain.origin = trail, (tracer.node, tracer.user, tracer.is_bare)
    inner = [link for part in parts for link in part.links]
    for link in (link for link in links + inner if not link.stand_in):
        if link.statement is last and not link.fit and (name := name_of(link.subject)):
            # It was fitted within the call of the folds, and only its clones will be.
            is_read = readers(program, name, last) or has_other_name(program, name, last)
            if is_read:
                _fit_above(program, change, link, name)
        require(fits_in_pipeline(program, link.subject), "a step may not work in a pipeline")
        is_nested = "pipeline" in called(value_of(program, link.subject)).lower()
        require(not (chain.resamples and is_nested), "imbalanced-learn's pipeline cannot nest")
    return chain


def _covers(trail: list[Found], learners: set[ast.stmt]) -> bool:
    return bool(trail) and learners <= {one for found in trail for one in found.write.learners}


def _require_same_columns(program: Program, chain: Chain) -> None:
    """Columns are picked below the steps, so the raw table must have each in its place."""
    last = max(start(pick.statement) for pick in chain.picks if pick.is_of_columns)
    require(chain.links, CHANGED)
    for link in (link for link in chain.links if start(link.statement) <= last):
        maker = link.stand_in.partition("(")[0] or class_of(program, link.subject)
        require(
            maker in BY_COLUMN_STEPS
            and "indicator" not in program.text(value_of(program, link.subject)),
            CHANGED,
        )
        data, made = link.data, getattr(link.finished or link.statement, "value", None)
        if not isinstance(link.subject, ast.BinOp) and called(made) != "fillna":
            names = (
                keyword(made, "columns")
                if isinstance(made, ast.Call) and called(made) == "DataFrame"
                else None
            )
            is_own = getattr(names, "attr", "") == "columns" and alike(
                getattr(names, "value", None), data
            )
            is_own |= isinstance(data, ast.Subscript) and alike(names, data.slice)
            is_same = names is not None and is_steady(
                program, program.ids_in(names), link.statement, link.finished or link.statement
            )
            require(is_own and is_same, CHANGED)


def _fit_above(program: Program, change: Change, link: Link, name: str) -> None:
    given = [link.data, *link.taught]
    is_plain = not any(program.calls_in(one) for one in given)
    is_plain &= isinstance(link.statement, ast.Expr | ast.Assign)
    inline = (isinstance(up, INLINE_SCOPES) for up in program.ancestors(link.data))
    require(is_plain and not any(inline), f"other code needs `{name}`")
    line = f"{name}.fit({', '.join(map(program.quote, given))})"
    if line not in change.before.get(link.statement, ()):
        change.insert_before(link.statement, line)


class _Tracer:
    """`node` is the table that is followed, as the statement `user` reads it."""

    def __init__(
        self,
        program: Program,
        change: Change,
        features: ast.expr,
        labels: ast.expr | None,
        last: ast.stmt,
    ) -> None:
        self._program = program
        self._change = change
        self.node, self.user = features, last
        self._labels, self._at_labels = labels and _flat(labels), last
        self.links: list[Link] = []
        self.picks: list[Pick] = []
        self._is_densified = False
        self.is_bare = False
        """Whether the columns have lost their names on the way."""

    def passes_link(self) -> bool:
        program, node, user = self._program, self.node, self.user
        link = link_behind(program, node, user) or stand_in_behind(
            program, self._change, node, user
        )
        if link is None:
            return False
        require(not (self.picks and link.labels), "the rows are resampled before the split")
        if not self._is_unchanged(link.finished or link.statement):
            return False
        if link.labels:
            results = resampling(link.statement)[1]
            is_paired = results == [name_of(node), name_of(self._labels)]
            is_paired &= is_steady(program, results[1:], link.statement, self._at_labels)
            require(is_paired, "the labels are not those of the sampler")
            self._labels, self._at_labels = _flat(link.labels), link.statement
        for given in link.taught:
            is_same = alike(_flat(given), self._labels) and is_steady(
                program, program.ids_in(given), link.fit or link.statement, self._at_labels
            )
            require(is_same, "the step learns from other labels than the model")
        self.links.insert(0, link._replace(is_densified=link.is_densified or self._is_densified))
        self.node, self.user, self._is_densified = link.data, link.statement, False
        return True

    def parts(self) -> list[Part]:
        """Those of a stack of columns, if all come from one frame that stays as it is."""
        program, found = self._program, []
        for table in stacked_parts(program, self.node):
            inner = _Tracer(program, self._change, table, self._labels, self.user)
            inner._at_labels = self._at_labels
            while (picked := columns_of_frame(program, inner.node)) is None:
                require((inner.passes_link() or inner.passes_other()) and not inner.picks, CHANGED)
            is_plain = not any(link.labels or link.is_fitted_elsewhere for link in inner.links)
            is_plain &= inner.user is self.user or (
                is_steady(program, program.ids_in(inner.node), inner.user, self.user)
                and assigned_name(inner.user) not in program.ids_in(inner.node)
            )
            # `df["age"].values.reshape(-1, 1)` is not followed, but a bare column may be stacked.
            is_plain &= bool(inner.links) or type_of(program, inner.node) != "series"
            require(is_plain, CHANGED)
            found.append(Part(inner.links, *picked, inner.node))
        require(len({part.frame.id for part in found}) < 2, CHANGED)
        return found

    def passes_other(self) -> bool:
        """Code that leaves the values alone: a new name or type, or a choice of rows or columns."""
        program, node = self._program, self.node
        match node:
            case _ if (picked := columns_of_frame(program, node)) and called(
                node
            ) != "select_dtypes":
                self.node = picked[0]
                again = program.text(node).removeprefix(picked[0].id)
                self._pick(Pick(self.user, node, again=again, is_of_columns=True))
                return type_of(program, node) != "series"
            case ast.Name(id=name) if given := definition(program, name, self.user):
                value = assigned_value(given, name)
                if split := as_split(program, given):
                    position, side = divmod(split.targets.index(name), 2)
                    self._pick(Pick(given, node, split, side))
                    value = split.call.args[position]
                if value is None or not self._is_unchanged(given):
                    return False
                self.node, self.user = value, given
            case ast.Subscript(value=table, slice=ast.Slice() as rows):
                self._pick(Pick(self.user, node, again=f"[{program.text(rows)}]"))
                is_by_label = getattr(table, "attr", "") == "loc"
                self.node = table.value if getattr(table, "attr", "") == "iloc" else table  # type: ignore[attr-defined]
                return not is_by_label
            case ast.Call(func=ast.Attribute(value=table), args=[], keywords=[]):
                self._is_densified |= called(node) == "toarray"
                self.is_bare |= called(node) == "to_numpy"
                self.node = table
                return called(node) in ("copy", "toarray", "tocsr", "to_numpy")
            case ast.Call(func=ast.Attribute(value=table, attr="astype"), args=[kind], keywords=[]):
                self.node = table
                return not self.links and "float" in program.text(kind)
            case _ if inner := framed(node):
                self.node, self.is_bare = inner, True
                return not (called(node) == "DataFrame" and needs_column_names(program))
            case _:
                return False
        return True

    def _pick(self, pick: Pick) -> None:
        self.picks.insert(0, pick)
        self._labels = None  # which no step above has learned from

    def _is_unchanged(self, since: ast.stmt) -> bool:
        """But for the names of its columns, where nothing needs them."""
        program, name = self._program, name_of(self.node)
        if is_steady(program, [name], since, self.user):
            return True
        uses = [program.parents[one] for one in changes(program, name, since, self.user)]
        is_renamed = all(getattr(use, "attr", "") == "columns" for use in uses)
        is_renamed &= bool(uses) and not needs_column_names(program)
        self.is_bare |= is_renamed
        return is_renamed


def _flat(labels: ast.expr) -> ast.expr:
    """The `y` of `y.values.ravel()`."""
    match labels:
        case ast.Attribute(value=inner, attr="values"):
            return _flat(inner)
        case ast.Call(func=ast.Attribute(value=inner, attr="ravel" | "to_numpy"), args=[]):
            return _flat(inner)
    return labels
