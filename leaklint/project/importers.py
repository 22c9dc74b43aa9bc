"""Who may import whom, by the names in import statements alone. It errs towards too many."""

import ast
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping

from leaklint.project.links.runs import run_at, runs_others
from leaklint.project.search_path import statements_in
from leaklint.sources import Source


def imported_names(source: Source, real: str) -> tuple[str, ...]:
    """The first name of each import. For a relative one, that of the folder where it starts."""
    names, has_runs = set(), runs_others(source)
    for node in statements_in(source.tree.body):
        if isinstance(node, ast.Import):
            names |= {alias.name.partition(".")[0] for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.level:
            start = os.path.normpath(os.path.join(real, *[os.pardir] * node.level))
            names.add(os.path.basename(start))
        elif isinstance(node, ast.ImportFrom) and node.module:
            names.add(node.module.partition(".")[0])
        elif isinstance(node, ast.Pass) and has_runs and (run := run_at(source, node)):
            names.add(os.path.splitext(os.path.basename(run.path))[0])
    if b"find_pipelines" in source.content:
        names.add("pipelines")  # Kedro imports all that is in this folder
    return tuple(sorted(names))


def may_import(changed: Iterable[str], imports: Mapping[str, Iterable[str]]) -> set[str]:
    """Those of the files in `imports` that may lead to a changed one, through any others."""
    importers = defaultdict(list)
    for path, names in imports.items():
        for name in names:
            importers[name].append(path)
    found: set[str] = set()
    pending = list(changed)
    while pending:
        # `import shop` leads to all that is below `shop/`, as in `shop.steps.prepare(...)`.
        for name in os.path.splitext(pending.pop())[0].split(os.sep):
            fresh = set(importers.pop(name, ())) - found
            found |= fresh
            pending += fresh
    return found
