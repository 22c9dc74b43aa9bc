"""Short ways to ask what a reader made of some text."""

import ast
import json

from leaklint.sources import parse_source
from tests.sources.ordinary_files import notebook


def script(text):
    return parse_source(text, "train.py")


def cells(*parts, **options):
    return parse_source(json.dumps(notebook(*parts, **options), indent=1), "train.ipynb")


def code(source):
    """The statements that were read, without the `pass` that stands for a magic."""
    lines = ast.unparse(source.tree).split("\n")
    return "\n".join(line for line in lines if line not in ("", "pass"))


def warnings(source):
    return [(problem.cell, problem.line, problem.message) for problem in source.problems]


def call_to(source, name):
    (call,) = (
        node
        for node in ast.walk(source.tree)
        if isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] == name
    )
    return call


def text_at(source, span):
    lines = [source.line_text(span.cell, line) for line in range(span.line, span.end_line + 1)]
    lines[-1] = lines[-1][: span.end_column - 1]
    return "\n".join(lines)[span.column - 1 :]


def spelling(source, name):
    """The user's text at the place where the call to `name` is said to be."""
    return text_at(source, source.span(call_to(source, name)))
