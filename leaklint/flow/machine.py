"""The state of one run, and the small interface through which the interpreter recurses."""

from __future__ import annotations

import ast
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING

from leaklint.domain.amounts import loop_of
from leaklint.domain.basis import Cap, Ground, Guess, Limit, Provenance
from leaklint.domain.bindings import Binding
from leaklint.domain.ledger import Ledger
from leaklint.domain.marks import Mark, MarkKind
from leaklint.domain.record import Record
from leaklint.domain.rows import Cut, CutKind, Path, Rows
from leaklint.domain.site import Site
from leaklint.domain.steps import Kind, Learner, Step
from leaklint.domain.symbols import CONSTANT_TYPES, Thing, Value
from leaklint.domain.tables import Table
from leaklint.flow.call_stack import Frame
from leaklint.flow.exploration import Arm, Exploration, Way
from leaklint.flow.values import Function, Module, Scope, Unknown, symbol_of

if TYPE_CHECKING:
    from leaklint.flow.arguments import Call
    from leaklint.flow.call_stack import Signal
    from leaklint.flow.library import Library
    from leaklint.flow.limits import Budget
    from leaklint.project.modules import ModuleFinder
    from leaklint.project.relevance import Relevance
    from leaklint.sources import Source


class Machine(ABC):
    # Past 30 attributes, an instance's own dict makes every access to one of them slower.
    __slots__ = tuple(
        """_cuts _derived _marks _origins bindings bound budget calls deciding defined entered
        exploration files finder frame has_stages in_large_code ledger library linked
        looked_for loops modules notes options outcomes passes record relevance
        repeats seedings statement unapplied undecided""".split()  # noqa: SIM905
    )

    def __init__(
        self,
        source: Source,
        library: Library,
        finder: ModuleFinder | None,
        relevance: Relevance,
        budget: Budget,
        exploration: Exploration,
    ) -> None:
        self.library = library
        self.finder = finder
        self.relevance = relevance
        self.budget = budget
        self.exploration = exploration
        self.frame = Frame(Scope(source))
        self.statement: ast.stmt = source.tree.body[0]
        self.ledger = Ledger()
        self.record = Record(self.ledger)
        self.linked: dict[str, Value] = {}
        """What other programs have written to the files that this one reads."""
        self.has_stages = False
        self.notes: dict[Hashable, Value] = {}
        """What library handlers remember from one call to the next."""
        self.options: dict[ast.stmt, list[Value]] = {}
        """The things of which each statement has picked one by an option."""
        self.outcomes: dict[Hashable, Callable[[Call, list[Thing]], Value] | None] = {}
        """Of calls that learned nothing and changed nothing, for `skipping/repeats.py`."""
        self.seedings = 0
        """How often a stream of random numbers has been started from a seed."""
        self.unapplied = 0
        """Statistics that no row has met yet."""
        self._marks: dict[tuple[MarkKind, ast.AST], int] = {}
        self._cuts: dict[Hashable, Cut] = {}
        self._derived: dict[Hashable, Unknown] = {}
        self._origins: dict[Hashable, Path] = {}
        self.start_process()

    def start_process(self) -> None:
        """What one program does not hand on to the next."""
        self.calls: tuple[Site, ...] = ()
        self.defined: dict[ast.AST, Function] = {}
        self.entered: dict[ast.AST, int] = {}
        """How many calls of each function are under way; 0 once it has run."""
        self.modules: dict[str, Module] = {}
        self.files: dict[Hashable, Value] = {}
        """What the code has written, by file name."""
        self.bound: dict[Hashable, Table] = {}
        """The last table that each variable held."""
        self.bindings: dict[tuple[Scope, str], Binding] = {}
        self.in_large_code = False
        """A call from the linted file into large code is under way."""
        self.deciding = 0
        """The steps behind the conditions that enclose the running statement."""
        self.looked_for: tuple[str, ...] = ()
        """The names whose presence those conditions test."""
        self.repeats = 0
        """How many loops and element-wise functions enclose the running statement."""
        self.passes = 1
        """How many passes the unrolled ones make between them."""
        self.loops = 0
        """How many of them are run once to stand for every pass."""
        self.undecided = 0
        """How many conditions enclose it whose arms are both run."""

    def dismantle(self) -> None:
        """Breaks the cycles through it, which the collector would take a tenth of a run to find."""
        for module in self.modules.values():
            if module.scope is not None:
                module.scope.names.clear()
        for name in Machine.__slots__:
            delattr(self, name)

    def main_scope(self, source: Source, finder: ModuleFinder | None) -> Scope:
        scope = Scope(source)
        scope.names["__name__"] = "__main__"
        if finder is not None:
            self.modules[finder.entry_path] = Module("__main__", finder.entry_path, scope)
        return scope

    @abstractmethod
    def evaluate(self, node: ast.expr) -> Value: ...

    @abstractmethod
    def run_block(self, block: list[ast.stmt]) -> Signal | None: ...

    @abstractmethod
    def call(self, call: Call, callee: Value) -> Value: ...

    @abstractmethod
    def call_method(self, call: Call, receiver: Value, name: str) -> Value: ...

    @abstractmethod
    def as_table(self, value: Value) -> Table | None:
        """The table that a value is, given that the code uses it as data."""

    @property
    def in_linted_file(self) -> bool:
        return not self.calls or self.frame.scope.source is self.calls[0].source

    def guess(self, ground: Ground, subject: str = "") -> Guess:
        """A guess that the running statement makes necessary."""
        return Guess(ground, self.site(self.statement), subject)

    def site(self, node: ast.expr | ast.stmt) -> Site:
        # As `Site(...)`, without a call into Python for nearly every node.
        return tuple.__new__(Site, (self.frame.scope.source, node))

    def cap(self, limit: Limit = Limit.ARMS) -> Cap:
        """The running statement, as the place where a limit is reached."""
        return Cap(limit, self.site(self.statement), self.calls, len(self.record.experiments))

    def choose(self, place: Hashable, test: Value, usual: bool, other_matters: bool) -> Arm:
        """The arm that this run takes."""
        if not self.frame.scope.module.is_explored:
            # Such a module takes its usual arms, unless a flag that it sets turns out to count.
            test, other_matters = Unknown(), False
        elif self.repeats and type(test) is Unknown and test.fact and type(test.fact[1]) is str:
            # `for name in names: if mode == name:` asks another question on each pass.
            place = (place, test.fact[1])
        return self.exploration.choose(place, test, usual, other_matters, self.cap)

    def run_arm(self, way: Way, block: list[ast.stmt]) -> Signal | None:
        """Run a block that only these choices lead to."""
        exploration, record = self.exploration, self.record
        depth, steps, uses = len(exploration.enclosing), len(record.steps), len(record.experiments)
        exploration.enclosing += way
        signal = self.run_block(block)
        if len(record.steps) > steps or len(record.experiments) > uses:
            exploration.note_made([*record.steps[steps:], *record.experiments[uses:]])
        del exploration.enclosing[depth:]
        return signal

    def new_step(self, kind: Kind, learner: Learner, rows: Rows, site: Site) -> Step:
        step = Step(self.ledger.next_bit, kind, learner, rows, site, self.calls)
        step.looked_for = self.looked_for
        self.ledger.add(step)
        self.record.steps.append(step)
        return step

    def learned(self, mask: int) -> int:
        return mask & ~self.ledger.marks

    def behind_a_choice(self, test: Table | None) -> int:
        """What it learned, and any code out of sight that saw more than one row."""
        if test is None:
            return 0
        unseen = 0 if test.is_row else test.steps & self.ledger.mask_of(MarkKind.UNSEEN)
        return self.learned(test.steps) | unseen

    def new_mark(self, kind: MarkKind, site: Site) -> int:
        mark = Mark(self.ledger.next_bit, kind, site)
        self.ledger.add(mark)
        return mark.bit

    def mark(self, kind: MarkKind, site: Site) -> int:
        """One bit for each place, so that a helper leaves the same mark on each table."""
        bit = self._marks.get((kind, site.node))
        if bit is None:
            bit = self._marks[kind, site.node] = self.new_mark(kind, site)
        return bit

    def cut(self, kind: CutKind, key: Hashable, site: Site) -> Cut:
        """The cut with this key; a new one each time where the key is None."""
        found = None if key is None else self._cuts.get((kind, key))
        if found is None:
            found = Cut(kind, site, self.calls)
            found.seedings = self.seedings
            if key is not None:
                self._cuts[kind, key] = found
        return found

    def origin(self, key: Hashable, guess: Guess | None = None) -> Path:
        found = self._origins.get(key)
        if found is None:
            found = self._origins[key] = Path(guess=guess)
        return found

    def derived(self, operation: object, *operands: Value) -> Unknown:
        """The one unknown that stands for this operation on these operands."""
        key = (operation, *map(symbol_of, operands))
        found = self._derived.get(key)
        if found is None:
            found = self._derived[key] = Unknown()
            things = [operand for operand in operands if type(operand) not in CONSTANT_TYPES]
            for thing in things:
                found.loop = loop_of(thing) or found.loop
                if type(thing) is Table or (type(thing) is Unknown and thing.from_data):
                    found.from_data = True
            if things and getattr(things[0], "provenance", None):
                found.provenance = _shared_provenance(things)
        return found


def _shared_provenance(operands: list[Value]) -> Provenance | None:
    """`rng.normal(size=n) * 2 + rng.random(n)` is still made by NumPy alone."""
    first: Provenance | None = getattr(operands[0], "provenance", None)
    for operand in operands[1:] if first else ():
        other = getattr(operand, "provenance", None)
        if not (first and other and other.maker.split(".")[:2] == first.maker.split(".")[:2]):
            return None
    return first
