"""Rewrites that keep what a program does, and so must keep its findings.

Each returns the new text and the number of lines by which the code moved down.
"""

import ast
import re
from textwrap import indent

from tests.oracle.static import findings


def rename_variables(program):
    """Give every variable, parameter, function and class of the program a meaningless name."""
    nodes = list(ast.walk(ast.parse(program)))
    definitions = [node for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    methods = [item for node in nodes if isinstance(node, ast.ClassDef) for item in node.body]
    definitions = [node for node in definitions if node not in methods]
    names = [node for node in nodes if isinstance(node, ast.Name)]
    parameters = [node for node in nodes if isinstance(node, ast.arg)]
    own = {
        *(node.id for node in names if isinstance(node.ctx, ast.Store)),
        *(node.arg for node in parameters),
        *(node.name for node in definitions),
    } - {"self"}
    fresh = {name: f"v{number}" for number, name in enumerate(sorted(own))}

    lines = program.split("\n")
    places = [(node.lineno, node.col_offset, node.id) for node in names]
    places += [(node.lineno, node.col_offset, node.arg) for node in parameters]
    for node in definitions:
        column = re.match(r"\s*\w+ ", lines[node.lineno - 1]).end()
        places.append((node.lineno, column, node.name))
    for number, column, name in sorted(places, reverse=True):
        line = lines[number - 1]
        lines[number - 1] = line[:column] + fresh.get(name, name) + line[column + len(name) :]
    return "\n".join(lines), 0


def move_into_main(program):
    text, shift = move_into_uncalled_function(program)
    return text + 'if __name__ == "__main__":\n    main()\n', shift


def move_into_uncalled_function(program):
    imports, code = program.split("\n\n", 1)
    return f"{imports}\n\ndef main():\n{indent(code, '    ')}", 1


REWRITES = (rename_variables, move_into_main, move_into_uncalled_function)


def unstable_under(program, found):
    """The rewritten programs, by name of rewrite, whose findings are not `found`."""
    unstable = {}
    for rewrite in REWRITES:
        text, shift = rewrite(program)
        if findings(text) != [(line + shift, code) for line, code in found]:
            unstable[rewrite.__name__] = text
    return unstable
