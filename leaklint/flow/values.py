"""The values of interpreted code, other than tables. Constants are plain Python values."""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, TypeAlias, final

from leaklint.domain.symbols import CLOCK, Loop, Thing, Value

if TYPE_CHECKING:
    from leaklint.domain.basis import Provenance
    from leaklint.domain.site import Site
    from leaklint.domain.tables import Table
    from leaklint.flow.arguments import Call
    from leaklint.flow.machine import Machine
    from leaklint.sources import Source

LONGEST_LIST = 1000
Undo: TypeAlias = dict[str, tuple[Value, ...]]


class Unknown(Thing):
    """A value that the analysis cannot see into. It becomes a table when it is used as one."""

    __slots__ = (
        "born",
        "fact",
        "from_data",
        "inputs",
        "is_loaded",
        "is_result",
        "is_text",
        "key",
        "literal",
        "loop",
        "maker",
        "members",
        "name",
        "parent",
        "path",
        "provenance",
        "stand_in",
        "table",
    )

    def __init__(
        self,
        name: str = "",
        parent: Unknown | None = None,
        key: Value = None,
        loop: Loop | None = None,
    ) -> None:
        self.born = next(CLOCK)
        self.name = name
        self.parent = parent
        self.key = key
        self.loop = loop
        self.table: Table | None = None
        self.members: dict[Hashable, Value] | None = None
        self.maker = ""
        """The qualified name of the call that gave this value."""
        self.provenance: Provenance | None = parent.provenance if parent else None
        self.inputs: tuple[Table, ...] = ()
        self.stand_in: LibraryObject | None = None
        """The estimator that this value turned out to be."""
        self.fact: tuple[Hashable, Hashable, bool] | None = None
        """As a condition: (subject, value, whether it says that they are equal)."""
        self.from_data = False
        self.is_text = False
        """A string whose known parts are in `name`."""
        self.literal = ""
        """Of such a string, the longest word that it is sure to hold: `_z`, of `f"{name}_z"`."""
        self.path: str | None = None
        """The path that it most likely is, as an option's default or a setting has it."""
        self.is_result = False
        """A call made it, and is taken not to give None."""
        self.is_loaded = False
        """It was read from a file that this code did not write."""

    def rules_out(self, key: Hashable) -> bool:
        return type(key) is str and self.literal not in key

    @property
    def is_made(self) -> bool:
        """The code made it, where an unbound name or a parameter is just given."""
        return bool(self.maker) or self.is_text or self.is_loaded


class External(Thing):
    """A module, class or function of a library, by its qualified name."""

    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name


class Slice(Thing):
    __slots__ = ("start", "step", "stop")

    def __init__(self, start: Value = None, stop: Value = None, step: Value = None) -> None:
        self.start, self.stop, self.step = start, stop, step

    def as_constant(self) -> slice | None:
        bounds = [b for b in (self.start, self.stop, self.step) if isinstance(b, int | None)]
        return slice(*bounds) if len(bounds) == 3 and self.step != 0 else None

    @property
    def is_everything(self) -> bool:
        return self.start is None and self.stop is None and self.step is None


@final
class Seq(Thing):
    """A list, tuple or set. Where it is not `exact`, each item stands for any number of them."""

    __slots__ = ("born", "each", "exact", "is_tuple", "items", "site", "steps", "table")

    def __init__(self, items: list[Value], exact: bool = True, is_tuple: bool = False) -> None:
        self.born = next(CLOCK)
        self.items = items
        self.each: int | None = None
        """When the loop was born that adds an item on each pass."""
        self.exact = exact
        self.is_tuple = is_tuple
        self.steps = 0
        """The steps that decided which items are in it."""
        self.site: Site | None = None
        self.table: Table | None = None

    def trimmed(self) -> Seq:
        """Keeps a list that doubles in a loop from growing without end."""
        if len(self.items) > LONGEST_LIST:
            self.items = list(dict.fromkeys(self.items))[:LONGEST_LIST]
            self.exact = False
        return self


@final
class Mapping(Thing):
    """A dict, by the symbol of each key. Where it is not `exact`, it may hold other keys."""

    __slots__ = ("born", "counts", "entries", "exact", "factory", "steps", "was_read")

    def __init__(self, exact: bool = True) -> None:
        self.born = next(CLOCK)
        self.entries: dict[Hashable, tuple[Value, Value]] = {}
        self.exact = exact
        self.steps = 0
        self.factory: tuple[Value, Site] | None = None
        """What makes the missing values of a `defaultdict`."""
        self.counts = False
        """It is a `Counter`."""
        self.was_read = False
        """It was last asked for a row's value, so that storing one continues a tally."""

    def values(self) -> list[Value]:
        return [value for _, value in self.entries.values()]


class Scope:
    __slots__ = (
        "_undo",
        "is_explored",
        "module",
        "names",
        "outer_names",
        "parent",
        "source",
        "stars",
    )

    def __init__(self, source: Source, parent: Scope | None = None) -> None:
        self.source = source
        self.parent = parent
        self.module: Scope = parent.module if parent else self
        self.names: dict[str, Value] = {}
        self.outer_names: dict[str, Scope] | None = None
        """Names declared `global` or `nonlocal`, with the scope that holds each."""
        self.is_explored = True
        """Of a module: whether the other arms of its conditions are worth further runs."""
        self.stars: tuple[str, ...] = ()
        self._undo: Undo | None = None

    def bind(self, name: str, value: Value) -> None:
        if self.outer_names and name in self.outer_names:
            self.outer_names[name].bind(name, value)
            return
        if self._undo is not None and name not in self._undo:
            self._undo[name] = (self.names[name],) if name in self.names else ()
        self.names[name] = value

    def bind_all(self, names: dict[str, Value]) -> None:
        if self._undo is None and not self.outer_names:
            self.names.update(names)
        else:
            for name, value in names.items():
                self.bind(name, value)

    def public_names(self) -> dict[str, Value]:
        names = self.names.copy()
        for name in [name for name in names if name[0] == "_"]:
            del names[name]
        return names

    def watch(self) -> Undo | None:
        """Start noting what is rebound. The result is for `rewind`."""
        outer, self._undo = self._undo, {}
        return outer

    def rewind(self, outer: Undo | None) -> dict[str, Value]:
        """Undo what was rebound since `watch`, and return it."""
        undo, self._undo = self._undo or {}, outer
        changed = {name: self.names.pop(name) for name in undo}
        self.names.update({name: old[0] for name, old in undo.items() if old})
        return changed


class Module(Thing):
    """One of the user's own modules."""

    __slots__ = ("name", "path", "scope")

    def __init__(self, name: str, path: str, scope: Scope | None) -> None:
        self.name, self.path, self.scope = name, path, scope


class Function(Thing):
    __slots__ = ("defaults", "node", "owner", "scope", "style")

    def __init__(
        self,
        node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda,
        scope: Scope,
        defaults: dict[str, Value],
    ) -> None:
        self.node = node
        self.scope = scope
        self.defaults = defaults
        self.owner: Class | None = None
        self.style = ""
        """`staticmethod`, `classmethod`, `property` or nothing."""


class Class(Thing):
    __slots__ = ("attributes", "fields", "lineage", "name", "outside_bases")

    def __init__(self, name: str, bases: list[Value]) -> None:
        self.name = name
        self.attributes: dict[str, Value] = {}
        self.fields: list[str] = []
        own = [base for base in bases if isinstance(base, Class)]
        inherited = [ancestor for base in own for ancestor in base.lineage]
        # Keeping the last of each repeat gives Python's order for diamonds.
        self.lineage: list[Class] = [self, *reversed(dict.fromkeys(reversed(inherited)))]
        self.outside_bases: list[str] = [
            *(base.name for base in bases if isinstance(base, External | Unknown)),
            *(name for base in own for name in base.outside_bases),
        ]

    def methods(self) -> dict[str, Function]:
        """Its own come first."""
        found: dict[str, Function] = {}
        for kind in self.lineage:
            for name, member in kind.attributes.items():
                if type(member) is Function and name not in found:
                    found[name] = member
        return found

    def holder_of(self, name: str, after: Class | None = None) -> Class | None:
        lineage = self.lineage
        for kind in lineage[lineage.index(after) + 1 :] if after and after in lineage else lineage:
            if name in kind.attributes:
                return kind
        return None

    @property
    def own_method(self) -> Function | None:
        """The first of `methods`, which tells where the class stands."""
        for kind in self.lineage:
            for member in kind.attributes.values():
                if type(member) is Function:
                    return member
        return None


class Instance(Thing):
    __slots__ = ("attributes", "born", "made_with", "of", "stand_in", "waiting")

    def __init__(self, of: Class) -> None:
        self.born = next(CLOCK)
        self.of = of
        self.made_with: Call | None = None
        self.attributes: dict[str, Value] = {}
        self.stand_in: LibraryObject | None = None
        """What answers for the library class that it extends or imitates."""
        self.waiting: tuple[Callable[[], None], ...] = ()
        """Calls of its methods that nothing has needed yet."""

    def catch_up(self) -> None:
        waiting, self.waiting = self.waiting, ()
        for run in waiting:
            run()


class Super(Thing):
    __slots__ = ("after", "instance")

    def __init__(self, instance: Instance, after: Class) -> None:
        self.instance, self.after = instance, after


class Method(Thing):
    """A method of any value, taken but not yet called."""

    __slots__ = ("name", "receiver")

    def __init__(self, receiver: Value, name: str) -> None:
        self.receiver, self.name = receiver, name


class Partial(Thing):
    __slots__ = ("args", "function", "kwargs")

    def __init__(self, function: Value, args: list[Value], kwargs: dict[str, Value]) -> None:
        self.function, self.args, self.kwargs = function, args, kwargs


class LibraryObject(Thing):
    """An object whose behaviour a library module supplies."""

    __slots__ = ()
    truth: bool | None = True

    def attribute(self, m: Machine, name: str, site: Site) -> Value:
        return Unknown(name)

    def likeness(self) -> Hashable:
        """Equal for objects that treat rows alike, so that one run speaks for all of them."""
        return self

    def has(self, name: str) -> bool | None:
        return None

    def was_fitted(self) -> bool | None:
        return None

    def is_one_of(self, classes: set[str]) -> bool | None:
        """What `isinstance` gives for library classes of these names."""
        return None

    def method(self, call: Call, name: str) -> Value:
        return Unknown()

    def call(self, call: Call) -> Value:
        return Unknown()

    def item(self, m: Machine, key: Value, site: Site) -> Value:
        return Unknown()

    def store(self, m: Machine, key: Value, value: Value, site: Site) -> None:
        """Item assignment."""

    def store_attribute(self, call: Call, name: str, value: Value) -> None:
        """Attribute assignment."""

    def named(self, m: Machine, name: str) -> Table | None:
        """It is bound to a name. Gives the table that the name then stands for, if any."""
        return None

    def operate(self, m: Machine, node: ast.AST, operands: list[Value], site: Site) -> Value:
        return Unknown()

    def each(self, m: Machine, loop: Loop) -> Value:
        """What one pass of a loop over it receives."""
        return Unknown(loop=loop)

    def unpack(self, m: Machine, count: int) -> list[Value] | None:
        return None

    def as_table(self, m: Machine) -> Table | None:
        return None

    def snapshot(self) -> LibraryObject:
        """What a file holds once this is saved to it."""
        return self

    def hand_to_unseen(self) -> None:
        """Code out of sight is given this object, and may change it."""

    def size(self, m: Machine) -> Value:
        """None where it is that of the table which it stands for."""
        return None

    def known_names(self) -> list[str]:
        """The names that are known to be among its items."""
        return []

    def keeping(self, m: Machine, excluded: list[Value], steps: int) -> Value:
        """What a comprehension gives that only filters it; None if it has no better answer."""
        return None


def symbol_of(value: Value) -> Hashable:
    """Equal for values that are sure to be equal."""
    if type(value) is Seq and value.exact:
        # One level deep, since a list may hold itself.
        return tuple(value.items)
    if type(value) is Slice:
        return ("slice", value.start, value.stop, value.step)
    if type(value) is External:
        return ("external", value.name)
    return value


def constants_in(value: Value) -> list[str | int] | None:
    """A name or a list of names, if all of them are known."""
    if isinstance(value, str):
        return [value]
    if type(value) is Seq and value.exact:
        known = [item for item in value.items if isinstance(item, str | int)]
        if len(known) == len(value.items):
            return known
    return None
