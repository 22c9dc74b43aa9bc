"""Telling unit tests, which are no experiments, from scripts with `test` in their name."""

import ast
import os
import re
from collections.abc import Callable, Iterator

from leaklint.sources import Source

# The runners' own patterns, and those that projects set in their place, such as `*_tests.py`.
_TEST_FILE = re.compile(r"test.*\.py|.*_tests?\.py", re.IGNORECASE)
_TEST_FOLDERS = ("test", "tests")
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def is_plainly_a_test(path: str, content: Callable[[], bytes]) -> bool:
    """Without a parse: it has a `TestCase`, or a test function whose name stands nowhere else."""
    if not _TEST_FILE.fullmatch(os.path.basename(path)):
        return False
    text = content()
    found = re.search(rb"\n(?:def (test\w*)\(|class \w+\([\w.]*TestCase\):)", text)
    return found is not None and (found[1] is None or _stands_once(found[1], text))


def _stands_once(name: bytes, text: bytes) -> bool:
    afterwards = (rest[:1] for rest in text.split(name)[1:])
    return sum(not (letter.isalnum() or letter == b"_") for letter in afterwards) == 1


def is_unit_test(source: Source) -> bool:
    """Whether pytest or unittest would collect the file, and find a test in it."""
    folder, name = os.path.split(os.path.abspath(source.path))
    if name == "conftest.py":
        return True
    is_named = _TEST_FILE.fullmatch(name) or os.path.basename(folder) in _TEST_FOLDERS
    if source.is_notebook or not is_named:
        return False
    if os.path.basename(folder) == "tests" and _only_defines(source.tree):
        return True  # the tests' helpers
    functions = []
    for node in _top_level(source.tree.body):
        if isinstance(node, ast.ClassDef) and _is_test_class(node):
            return True
        if isinstance(node, _FUNCTIONS) and node.name.startswith("test"):
            # With parameters, it may be a script's `def test(model): assert model.is_fitted`.
            if _is_marked(node) or (not node.args.args and any(map(_asserts, node.body))):
                return True
            functions.append(node.name)
    # A script calls its own `def test(model, loader)`. A test is left to the runner.
    return bool(functions) and not _names_read(source.tree).issuperset(functions)


def _only_defines(tree: ast.Module) -> bool:
    defining = (*_FUNCTIONS, ast.ClassDef, ast.Import, ast.ImportFrom)
    others = [node for node in _top_level(tree.body) if not isinstance(node, defining)]
    names = {node.name for node in tree.body if isinstance(node, (*_FUNCTIONS, ast.ClassDef))}
    used = {getattr(part, "id", None) for node in others for part in ast.walk(node)}
    trains = any(getattr(part, "attr", "") == "fit" for node in others for part in ast.walk(node))
    return bool(names) and names.isdisjoint(used) and not trains


def _top_level(block: list[ast.stmt]) -> Iterator[ast.stmt]:
    for node in block:
        if isinstance(node, ast.If | ast.Try):
            yield from _top_level(node.body + node.orelse)
        else:
            yield node


def _is_test_class(node: ast.ClassDef) -> bool:
    bases = [getattr(base, "attr", None) or getattr(base, "id", "") for base in node.bases]
    if any("TestCase" in base for base in bases):
        return True
    methods = [member.name for member in node.body if isinstance(member, _FUNCTIONS)]
    # Such a base may be a `TestCase` from another file, and may hold all the tests.
    inherits_tests = any("Test" in base for base in bases)
    has_tests = any(name.startswith("test") for name in methods)
    if "__init__" in methods:  # pytest refuses these
        return inherits_tests and has_tests
    return inherits_tests or (has_tests and "Test" in node.name)


def _is_marked(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    return any("pytest" in _names_read(decorator) for decorator in function.decorator_list)


def _asserts(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Assert)


def _names_read(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
