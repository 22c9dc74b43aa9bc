"""Telling a finding again after the code around it has moved or been reformatted."""

import ast

_NAME_FIELDS = ("id", "attr", "arg", "name")


def fingerprint(node: ast.AST) -> str:
    """A digest of the names, constants and operations of a node.

    Baselines store these, so the digest must never change. That rules out `ast.dump` and
    `ast.unparse`, whose text differs between versions of Python.
    """
    words = []
    pending = [node]
    while pending:
        current = pending.pop()
        if isinstance(current, ast.Constant):
            value = current.value
            # Some versions leave empty strings in f-strings. Long numbers have no decimal form.
            if value != "":
                words.append(hex(value) if type(value) is int else ascii(value))
        elif not isinstance(current, ast.expr_context):
            words.append(type(current).__name__)
            names = (getattr(current, field, None) for field in _NAME_FIELDS)
            words += [name for name in names if isinstance(name, str)]
            pending += reversed(list(ast.iter_child_nodes(current)))
    return digest(*words)[:16]


def fingerprint_of(place: ast.AST, mistake: ast.AST) -> str:
    """A finding that stands on a call is also known by the faulty code that the call leads to."""
    if place is mistake:
        return fingerprint(place)
    return digest(fingerprint(place), fingerprint(mistake))[:16]


def digest(*words: str) -> str:
    import hashlib

    return hashlib.sha256("\0".join(words).encode("utf-8", "surrogatepass")).hexdigest()
