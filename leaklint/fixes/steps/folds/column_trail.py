"""Following a table of features backwards, to the steps that overwrote some of its columns."""

import ast
from typing import NamedTuple

from leaklint.fixes.code.column_types import picks_text_columns
from leaklint.fixes.code.columns import column_names, columns_picked
from leaklint.fixes.code.other_names import has_other_name
from leaklint.fixes.code.program import Program, remembered
from leaklint.fixes.code.syntax import (
    argument,
    assigned_value,
    called,
    end,
    holds,
    is_in_place,
    is_stored,
    name_of,
    receiver,
    start,
    within,
)
from leaklint.fixes.code.variables import definition, is_steady, may_change, variable
from leaklint.fixes.steps.folds.column_writes import ColumnWrite, column_writes
from leaklint.fixes.steps.folds.frame_sources import Dummies, RowChange, Sources
from leaklint.fixes.steps.folds.recodings import Recoding, is_continuous, leave_numbers, result_of
from leaklint.fixes.steps.folds.table_loops import loops_listing
from leaklint.fixes.steps.splits import as_split

_LONGEST = 150


class Found(NamedTuple):
    write: ColumnWrite
    columns: tuple[str, ...] | None
    """Those that become features. None where the code does not name them."""
    row_changes: tuple[RowChange, ...]
    """Those below it, in the order of the code."""
    is_below_other_writes: bool
    """Whether code that no pipeline repeats changes the frame after it."""
    is_below_other_columns: bool
    """Whether columns are dropped after it."""
    may_be_dropped: bool
    """Whether its own columns may be among those."""
    recodings: tuple[Recoding, ...] = ()
    """What is done to its columns afterwards, the last first. Only for a fill."""


def column_trail(program: Program, features: ast.expr, user: ast.stmt) -> list[Found]:
    """In the order of the code."""
    return _walked(program, features, user).found[::-1]


def dummies_behind(program: Program, features: ast.expr, user: ast.stmt) -> Dummies | None:
    """The `get_dummies` that has made the features, if no step comes after it."""
    walk = _walked(program, features, user)
    found = walk.sources.dummies
    is_last = found and all(start(one.write.statement) < start(found.call) for one in walk.found)
    return found if is_last else None


@remembered
def _walked(program: Program, features: ast.expr, user: ast.stmt) -> "_Walk":
    walk = _Walk(program)
    table = walk.sources.frame_of(features)
    walk.sources.spoils_text |= walk.sources.recodes_text
    for _ in range(_LONGEST):
        if table is not None:
            table, user = walk.back(table, user)
    return walk


class _Walk:
    def __init__(self, program: Program) -> None:
        self._program = program
        self.sources = Sources(program)
        self.found: list[Found] = []
        self._recodings: list[Recoding] = []
        self._since: dict[str, int] = {}
        """For a column with a step, how many of the recodings lie below that."""

    def back(self, table: ast.Name, user: ast.stmt) -> tuple[ast.Name | None, ast.stmt]:
        """One statement up: the last that changes the table before `user`."""
        program, sources = self._program, self.sources
        changing = variable(program, table.id, user).changing.by_scope.get(program.scope(user), [])
        earlier = within(changing, (0, 0), start(user))[-_LONGEST:]
        loops = self._loops_over(table, user)
        if not earlier or loops is None:
            return None, user
        last = program.statement(earlier[-1])
        last = max([last, *loops[-1:]], key=start)
        whole = next((up for up in program.enclosing(last) if program.dominates(up, user)), None)
        if whole is None or not is_steady(program, [table.id], whole, user):
            return None, user
        mentions = [one for one in earlier if holds(whole, one)]
        if inner := [loop for loop in loops if holds(whole, loop)]:
            is_plain = inner == [whole] and all(holds(inner[0].iter, one) for one in mentions)
            return (table if is_plain and self._passes_loop(inner[0], table) else None), whole
        source: ast.Name | None = table
        sources.recodes_text, unseen_picks = False, sources.unseen_picks
        if (
            whole is last
            and any(map(is_stored, mentions))
            and not column_writes(program, mentions[0])
        ):
            value = assigned_value(last, table.id)
            if split := as_split(program, last):
                value = split.call.args[split.targets.index(table.id) // 2]
                sources.row_changes.append(RowChange(last, ""))
            source = sources.frame_of(value) if value else None
        elif not self._passes_statement(mentions, whole, whole, table):
            return None, whole
        if sources.recodes_text:
            self._recodings.append(Recoding(whole, table.id, unseen_picks))
        return source, whole

    def _loops_over(self, table: ast.Name, user: ast.stmt) -> list[ast.For] | None:
        """Those above `user` that change it under another name. None if other code may too."""
        program = self._program
        given = definition(program, table.id, user)
        if given is None or name_of(assigned_value(given, table.id)):
            return []  # what is written through a plain alias is seen
        changing = variable(program, table.id, user).changing.names
        listed = [
            one
            for one in within(changing, end(given), start(user))
            if isinstance(program.parents[one], ast.List | ast.Tuple)
        ]
        each = [loops_listing(program, one) for one in listed]
        first = program.statement(listed[0]) if listed else user
        since = within(variable(program, table.id, user).names, start(first), start(user))
        holders = (program.parents[one] for one in since)
        is_held = any(
            isinstance(up, ast.Dict) or called(up) in ("append", "dict") for up in holders
        )
        if None in each or is_held or has_other_name(program, table.id, first):
            return None
        loops = {loop for found in each for loop in found or () if start(loop) < start(user)}
        return sorted(loops, key=start)

    def _passes_loop(self, loop: ast.For, table: ast.Name) -> bool:
        program, name = self._program, name_of(loop.target)
        changing = [
            one
            for statement in loop.body
            for one in program.names_in(statement)
            if one.id == name and may_change(program, one)
        ]
        rows = len(self.sources.row_changes)
        self.sources.recodes_text = False
        for statement in reversed(loop.body):
            own = [one for one in changing if holds(statement, one)]
            # The raw columns are copied above the loop, so no step may follow another write.
            above = [
                columns_picked(program, one) for one in within(changing, (0, 0), start(statement))
            ]
            for one in own:
                names = columns_picked(program, one) or frozenset()
                is_late = any(other is None or other & names for other in above)
                self.sources.spoiled |= names if is_late and column_writes(program, one) else set()
            if any(map(is_stored, own)) or not self._passes_statement(own, statement, loop, table):
                return False
        is_hidden = self.sources.recodes_text or rows < len(self.sources.row_changes)
        return not (loop.orelse or is_hidden)

    def _passes_statement(
        self, mentions: list[ast.Name], statement: ast.stmt, whole: ast.stmt, table: ast.Name
    ) -> bool:
        """`whole` is the statement itself, or a loop over tables that holds it."""
        writes = column_writes(self._program, mentions[0]) if len(mentions) == 1 else []
        if writes and writes[0].statement is statement:
            moved = (
                one._replace(statement=whole, table=table) if whole is not statement else one
                for one in writes[::-1]
            )
            return all(map(self._take, moved))
        return all(
            self._passes(one, statement, Recoding(whole, table.id, self.sources.unseen_picks))
            for one in mentions
        )

    def _take(self, write: ColumnWrite) -> bool:
        """False where the code above cannot be followed."""
        program, sources = self._program, self.sources
        found = Found(
            write,
            None,
            tuple(reversed(sources.row_changes)),
            sources.writes,
            sources.picks_columns,
            sources.unseen_picks > 0,
        )
        is_by_column = write.is_by_column(program)
        if (names := column_names(program, write.key)) is None:
            if not sources.writes and (is_by_column or not sources.picks_columns):
                self.found.append(found)
                return True
            return self._spoil(write.key)
        wanted = [name for name in in_order(program, write.key) if sources.is_feature(name)]
        is_text = write.takes_text(program)
        groups: dict[tuple[Recoding, ...], list[str]] = {}
        for name in wanted:
            later = self._recodings[self._since.get(name, 0) :]
            own = (one for one in later if (name in one.columns if one.columns else is_text))
            groups.setdefault(tuple(own), []).append(name)
        is_whole = is_by_column or (len(wanted) == len(names) and not sources.unseen_picks)
        is_whole &= not any(groups) or write.fills_gaps(program)
        for recodings, columns in groups.items():
            free = [name for name in columns if name not in sources.spoiled]
            is_lost = sources.spoils_text and not leave_numbers(recodings, not is_text)
            is_lost |= any(one.unseen_picks < sources.unseen_picks for one in recodings[:1])
            if is_whole and not is_lost and free and (is_by_column or free == wanted):
                self.found.append(found._replace(columns=tuple(free), recodings=recodings))
                self._since |= dict.fromkeys(free, len(self._recodings))
                sources.spoiled.update(free if recodings or write.source else ())
                columns = [name for name in columns if name not in free]
            sources.spoiled.update(columns)
            sources.writes |= bool(columns or write.source)
        return True

    def _spoil(self, key: ast.expr | None) -> bool:
        self.sources.writes = self.sources.spoils_text = True
        return picks_text_columns(self._program, key)

    def _passes(self, mention: ast.Name, statement: ast.stmt, recoding: Recoding) -> bool:
        """Any other change in place, which may stand in a branch or a loop."""
        program, sources, up = self._program, self.sources, self._program.parents[mention]
        if (isinstance(up, ast.Assign) and up.value is mention) or loops_listing(
            program, mention
        ) is not None:
            return True
        call = program.parents[up]
        if isinstance(call, ast.Call) and receiver(call) is mention:
            if program.statement(call) is not statement:
                return False
            if called(call) == "pop":
                return sources.drop(argument(call, 0, "item"))
            return is_in_place(call) and sources.frame_of(call) is mention
        if isinstance(getattr(up, "ctx", None), ast.Del):
            return program.statement(up) is statement and sources.drop(getattr(up, "slice", None))
        sources.writes = True
        names = columns_picked(program, mention)
        if names is None and not (
            isinstance(up, ast.Subscript) and picks_text_columns(program, up.slice)
        ):
            return False
        if names and not _reads_only(program, mention, names):
            sources.spoiled |= names
        is_smooth = is_continuous(program, program.statement(mention), mention.id)
        recoding = recoding._replace(is_continuous=is_smooth)
        result = result_of(program, program.statement(mention), recoding.statement)
        self._recodings.append(
            recoding._replace(columns=names, result=result if names else "unknown")
        )
        return True


def _reads_only(program: Program, target: ast.Name, columns: frozenset[str]) -> bool:
    """Whether a write makes its columns of their own values, and of no others."""
    statement = program.statement(target)
    reads = [one for one in program.names_in(statement) if one.id == target.id]
    is_own = len(reads) > 1 or not isinstance(statement, ast.Assign)
    return is_own and all(columns_picked(program, one) == columns for one in reads)


def in_order(program: Program, key: ast.expr | None) -> list[str]:
    """A key's columns, as the code first mentions them."""
    return sorted(column_names(program, key) or (), key=lambda n: program.strings.get(n, (0, 0)))
