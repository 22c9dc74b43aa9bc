"""Where a variable gets its value, who reads that value, and whether it changes on the way."""

import ast
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import takewhile

from leaklint.fixes.change import require
from leaklint.fixes.code.imports import imports_of
from leaklint.fixes.code.program import Program, remembered
from leaklint.fixes.code.syntax import (
    FITTING,
    INLINE_SCOPES,
    SCORING,
    assigned_value,
    called,
    end,
    holds,
    is_constant,
    is_in_place,
    is_stored,
    keyword,
    name_of,
    parameters_given,
    start,
    within,
)
from leaklint.libraries.effects import METHODS
from leaklint.libraries.harmless import is_familiar

_MUTATING = (
    FITTING
    | {name for name, effect in METHODS.items() if effect.mutates}
    | {"sort", "reverse", "remove", "clear", "fill", "resize", "set_params", "set_output"}
)
_FILLING = frozenset({"put", "putmask", "place", "copyto", "fill_diagonal", "put_along_axis"})
_READING = frozenset({"fit", "predict", "predict_proba", "decision_function", "len", "print"})


class Mentions:
    """Occurrences of one variable, in the order of the file."""

    def __init__(self, program: Program, names: list[ast.Name]) -> None:
        self._program = program
        self.names = names

    @cached_property
    def by_scope(self) -> dict[ast.AST, list[ast.Name]]:
        found: dict[ast.AST, list[ast.Name]] = {}
        for name in self.names:
            found.setdefault(self._program.scope(name), []).append(name)
        return found

    @cached_property
    def deferred(self) -> list[ast.Name]:
        """Those in a lambda that is kept, and so reads whatever the variable holds by then."""
        program = self._program

        def is_kept(name: ast.Name) -> bool:
            around = takewhile(lambda up: not isinstance(up, ast.stmt), program.ancestors(name))
            holders = (program.parents[up] for up in around if isinstance(up, ast.Lambda))
            return any(not isinstance(up, ast.Call | ast.keyword) for up in holders)

        return list(filter(is_kept, self.names)) if program.has_lambdas else []

    @cached_property
    def stores(self) -> "Mentions":
        return Mentions(self._program, [name for name in self.names if is_stored(name)])

    @cached_property
    def changing(self) -> "Mentions":
        return Mentions(self._program, [n for n in self.names if may_change(self._program, n)])


def is_inline_variable(program: Program, name: ast.Name) -> bool:
    """Whether it belongs to a lambda or a comprehension around it."""
    up: ast.AST = name
    while not isinstance(up := program.parents[up], ast.stmt):
        if not isinstance(up, INLINE_SCOPES):
            continue
        if isinstance(up, ast.Lambda):
            if any(isinstance(a, ast.arg) and a.arg == name.id for a in ast.walk(up.args)):
                return True
        elif any(
            name.id in program.ids_in(clause.target) for clause in getattr(up, "generators", ())
        ):
            return True
    return False


@remembered
def _binding_scopes(program: Program, name: str) -> set[ast.AST]:
    declared = program.declared.get(name, ())
    shared = (node for node in declared if isinstance(node, ast.Global | ast.Nonlocal))
    bindings = (*declared, *filter(is_stored, program.mentions.get(name, ())))
    return set(map(program.scope, bindings)) - set(map(program.scope, shared))


def owning_scope(program: Program, name: str, scope: ast.AST) -> ast.AST:
    """The scope whose variable a name means, seen from `scope`."""
    while scope is not program.source.tree and scope not in _binding_scopes(program, name):
        scope = program.scope(scope)
    return scope


@remembered
def _variables(program: Program, name: str) -> dict[ast.AST, Mentions]:
    found: dict[ast.AST, list[ast.Name]] = {}
    for mention in program.mentions.get(name, ()):
        if not is_inline_variable(program, mention):
            found.setdefault(owning_scope(program, name, program.scope(mention)), []).append(
                mention
            )
    return {owner: Mentions(program, names) for owner, names in found.items()}


def variable(program: Program, name: str, at: ast.AST) -> Mentions:
    """Every occurrence of the variable that `name` means at a node."""
    return _variable(program, name, program.scope(at))


@remembered
def _variable(program: Program, name: str, scope: ast.AST) -> Mentions:
    owner = owning_scope(program, name, scope)
    return _variables(program, name).get(owner) or Mentions(program, [])


def readers(
    program: Program, name: str, statement: ast.stmt, among: Mentions | None = None
) -> list[ast.Name]:
    """The occurrences that may see the value which `name` has after a statement."""
    require(name not in program.unread_words, f"`{name}` is used by code that was not read")
    scope = program.scope(statement)
    by_scope = (among or variable(program, name, statement)).by_scope
    found = [m for other, names in by_scope.items() if other is not scope for m in names]
    own = by_scope.get(scope, [])
    found += within(
        (among or variable(program, name, statement)).deferred, (0, 0), start(statement)
    )
    loops = program.loops_around(statement)
    resets: list[ast.stmt] = []
    last = None
    for at in range(bisect_left(own, end(statement), key=start), len(own)):
        mention, user = own[at], program.statement(own[at])
        if last is not None and user is not last:
            break
        resets = [given for given in resets if given is user or program.dominates(given, user)]
        if all(given is user for given in resets):
            found.append(mention)
        if isinstance(mention.ctx, ast.Store) and isinstance(user, ast.Assign):
            resets.append(user)
            # In a loop, a `break` or a `continue` may pass over it.
            if not loops and any(
                program.are_siblings(user, up) for up in program.enclosing(statement)
            ):
                last = user
    for mention in within(own, start(loops[-1]), start(statement)) if loops else ():
        given = definition(program, name, program.statement(mention))
        if given is None or not holds(loops[-1], given):
            found.append(mention)
    return sorted((mention for mention in found if _is_read(program, mention)), key=start)


def _is_read(program: Program, mention: ast.Name) -> bool:
    is_updated = isinstance(program.parents[mention], ast.AugAssign)
    return is_updated or not isinstance(mention.ctx, ast.Store)


@remembered
def definition(program: Program, name: str, statement: ast.stmt) -> ast.stmt | None:
    """The one statement that last bound a name, whichever way the code came to `statement`."""
    stores = variable(program, name, statement).stores.by_scope.get(program.scope(statement), [])
    earlier = bisect_left(stores, start(statement), key=start)
    if not earlier:
        return None
    found = program.statement(stores[earlier - 1])
    if not isinstance(found, ast.Assign) or not program.dominates(found, statement):
        return None
    again = (loop for loop in program.loops_around(statement) if not holds(loop, found))
    return None if any(within(stores, start(loop), end(loop)) for loop in again) else found


def value_of(program: Program, node: ast.expr, statement: ast.stmt | None = None) -> ast.expr:
    """What a name was assigned, if that is certain. Anything else stands for itself."""
    if isinstance(node, ast.Name):
        given = definition(program, node.id, statement or program.statement(node))
        return (assigned_value(given, node.id) if given else _setting(program, node)) or node
    return node


def _setting(program: Program, name: ast.Name) -> ast.expr | None:
    """`FEATURES = ["a", "b"]` at the top of the file, as a function sees it."""
    if program.scope(name) is program.source.tree or is_inline_variable(program, name):
        return None
    return _literal(program, variable(program, name.id, name))


@remembered
def _literal(program: Program, mentions: Mentions) -> ast.expr | None:
    if len(mentions.stores.names) != 1:
        return None
    [store] = mentions.stores.names
    given = program.statement(store)
    value = assigned_value(given, store.id)
    is_fixed = isinstance(value, ast.Constant) or (
        isinstance(value, ast.List | ast.Tuple)
        and all(isinstance(one, ast.Constant) for one in value.elts)
        and mentions.changing.names == [store]
    )
    is_top = program.parents[given] is program.source.tree and store.id not in program.unread_words
    return value if is_fixed and is_top else None


def may_change(program: Program, mention: ast.Name) -> bool:
    """Whether this occurrence rebinds the variable, alters its value, or lets others alter it."""
    if not isinstance(mention.ctx, ast.Load):
        return True
    parent = program.parents[mention]
    if isinstance(parent, ast.List | ast.Tuple):
        return isinstance(program.parents[parent], ast.For | ast.Assign)
    if isinstance(parent, ast.Assign):
        return True
    if isinstance(parent, ast.Call) and parent.func is not mention:
        return _is_changed_by_call(program, parent, mention)
    if isinstance(parent, ast.keyword) and isinstance(call := program.parents[parent], ast.Call):
        return parent.arg == "out" or _is_changed_by_call(program, call, mention)
    node: ast.AST = mention
    while isinstance(up := program.parents[node], ast.Attribute | ast.Subscript):
        if up.value is not node:
            return False
        if not isinstance(up.ctx, ast.Load):
            return True
        node = up
    if not isinstance(up, ast.Call) or up.func is not node:
        return False
    is_appended = called(up) == "append" and isinstance(program.parents[up], ast.Expr)
    return is_in_place(up) or called(up) in _MUTATING or is_appended


def works_in_place(program: Program, call: ast.Call) -> bool:
    """Whether a call that is not a helper of this file may alter what it is given."""
    name = called(call)
    if "shuffle" in name or is_constant(keyword(call, "copy"), False):
        return True
    first = call.func.value if isinstance(call.func, ast.Attribute) else call.func
    sources = [source for source, _ in imports_of(program, name_of(first))]
    if name[:1].isupper() or not sources:
        return False
    # `np.putmask(X, ...)` is run for what it does, and not for its result.
    is_bare = isinstance(program.parents[call], ast.Expr) and name in _FILLING
    return is_bare or not all(map(is_familiar, sources))


def _is_changed_by_call(program: Program, call: ast.Call, given: ast.Name) -> bool:
    if not program.functions(called(call)):
        return works_in_place(program, call)
    return _is_changing_helper(program, called(call)) and not all(
        _is_only_handed_on(program, helper, parameter)
        for helper in program.functions(called(call))
        for parameter in parameters_given(helper, call, given)
    )


@remembered
def _is_only_handed_on(
    program: Program, helper: ast.FunctionDef | ast.AsyncFunctionDef, parameter: str
) -> bool:
    """Whether a helper does nothing with a parameter but give it to models, metrics and prints."""

    def is_harmless(mention: ast.Name) -> bool:
        up = program.parents[mention]
        up = program.parents[up] if isinstance(up, ast.keyword) else up
        is_library = isinstance(up, ast.Call) and not program.functions(called(up))
        is_read = is_library and (called(up) in _READING or called(up).endswith(SCORING))
        return is_read or getattr(up, "attr", "") in ("shape", "copy")

    return all(map(is_harmless, variable(program, parameter, helper.body[0]).names))


@remembered
def _is_changing_helper(program: Program, name: str) -> bool:
    program.facts[_is_changing_helper.__wrapped__, name] = False  # type: ignore[attr-defined]  # it may recur
    return any(
        (isinstance(node, ast.Subscript | ast.Attribute) and not isinstance(node.ctx, ast.Load))
        or (isinstance(node, ast.Call) and (is_in_place(node) or called(node) in _MUTATING))
        or (isinstance(node, ast.Call) and works_in_place(program, node))
        or _is_changing_helper(program, called(node))
        or isinstance(node, ast.AugAssign)
        for helper in program.functions(name)
        for node in ast.walk(helper)
    )


def changes(
    program: Program, name: str, first: ast.stmt, last: ast.stmt, among: Mentions | None = None
) -> Iterator[ast.Name]:
    """The occurrences that may change a variable after `first` has run and before `last` does."""
    scope = program.scope(last)
    loops = [loop for loop in program.loops_around(last) if not holds(loop, first)]
    for other, names in (among or variable(program, name, last)).changing.by_scope.items():
        if other is scope:
            for at in range(bisect_left(names, end(first), key=start), len(names)):
                if start(names[at]) >= (end(loops[-1]) if loops else start(last)):
                    break
                if not holds(last, names[at]):
                    yield names[at]
        elif other not in program.ancestors(last):  # a function, which may be called in between
            yield from names


def disturbances(
    program: Program, name: str, first: ast.stmt, last: ast.stmt
) -> Iterator[ast.Name]:
    """Its changes, and those that are made to its value under another name."""
    yield from changes(program, name, first, last)
    others = _written_through(program, variable(program, name, last))
    yield from changes(program, name, first, last, others)


def is_steady(program: Program, names: Iterable[str], first: ast.stmt, last: ast.stmt) -> bool:
    return not any(any(disturbances(program, name, first, last)) for name in names)


def is_steady_throughout(
    program: Program, names: Collection[str], first: ast.stmt, last: ast.stmt
) -> bool:
    """Also while those two statements run, which may be loops."""
    inside = (name for one in (first, last) for name in program.names_in(one))
    is_changed = any(name.id in names and may_change(program, name) for name in inside)
    return not is_changed and is_steady(program, names, first, last)


@remembered
def _written_through(program: Program, mentions: Mentions) -> Mentions:
    """Where the value may be changed in place under another name: `b = a`, or `b = a[:, :2]`."""
    others: dict[Mentions, None] = {}
    for mention in mentions.names:
        match program.statement(mention):
            case ast.Assign(targets=[ast.Name() as target], value=value):
                is_view = isinstance(value, ast.Subscript) and any(
                    isinstance(key, ast.Slice)
                    for key in getattr(value.slice, "elts", [value.slice])
                )
                source = value.value if is_view and isinstance(value, ast.Subscript) else value
                if isinstance(source, ast.Name) and mention in (source, target):
                    other = target if mention is source else source
                    others[variable(program, other.id, other)] = None
    writes = (name for other in others if other is not mentions for name in other.changing.names)
    in_place = (
        name
        for name in writes
        if not isinstance(program.parents[name], ast.Assign | ast.Tuple | ast.List | ast.For)
    )
    return Mentions(program, sorted(in_place, key=start))
