"""`try: check_is_fitted(model)` `except NotFittedError:`, where the model's state is known."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from leaklint.flow.blocks import aborts
from leaklint.flow.guesses.scores import called_name
from leaklint.flow.values import LibraryObject

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine


def handler_of_the_unfitted(node: ast.Try | ast.TryStar) -> ast.ExceptHandler | None:
    for handler in node.handlers:
        name = getattr(handler.type, "attr", None) or getattr(handler.type, "id", "")
        if name == "NotFittedError" and not aborts(handler.body):
            return handler
    return None


def finds_it_fitted(m: Machine, node: ast.Try | ast.TryStar) -> bool | None:
    """Of the estimator that the block's first call checks or uses."""
    call = getattr(node.body[0], "value", None)
    if not isinstance(call, ast.Call):
        return None
    is_a_check = call.args and called_name(call) == "check_is_fitted"
    subject = call.args[0] if is_a_check else getattr(call.func, "value", None)
    root = subject.value if isinstance(subject, ast.Attribute) else subject
    value = m.evaluate(subject) if subject and isinstance(root, ast.Name) else None
    return value.was_fitted() if isinstance(value, LibraryObject) else None
