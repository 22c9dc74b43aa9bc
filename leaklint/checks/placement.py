"""Where a finding stands."""

import ast

from leaklint.checks.detection import Detection, Label

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def placed(found: Detection, linted: object) -> Detection | None:
    """A fault in an imported module is reported on the call that leads into that module."""
    at, related = found.at, list(found.related)
    # The outermost entry of an uncalled function is its own definition.
    calls = [site for site in found.calls if not isinstance(site.node, _DEFINITIONS)]
    calls = [site for site in calls if site.source is linted and site.node is not at.site.node]
    if at.site.source is not linted:
        if not calls:
            return None
        is_import = isinstance(calls[-1].node, ast.Import | ast.ImportFrom)
        if is_import and not any(label.site.source is linted for label in related):
            return None
        related.insert(0, at)
        at = Label(calls.pop(), "imported here" if is_import else "called here")
    elif calls and calls[-1].node.lineno != at.site.node.lineno:
        related.insert(0, Label(calls[-1], "called here"))
    distinct = {label.site.node: label for label in reversed(related)}
    distinct.pop(at.site.node, None)
    kept = tuple(label for label in related if distinct.get(label.site.node) is label)
    return found._replace(at=at, related=kept, calls=tuple(calls))
