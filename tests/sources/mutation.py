"""Seeded damage to scripts and notebooks, and what must hold of the result."""

import ast
import json
import random
import re
from pathlib import Path

from leaklint.analysis import analyse
from leaklint.domain.extensions import Extensions
from leaklint.registry import RULES
from leaklint.sources import UnreadableFileError, parse_source
from tests.sources import ordinary_files as ordinary

FRAGMENTS = [
    *"()[]{}'\"\\:;,.#%!?@*=`\t\f\r\n\0\x1b\u2028\ufeff\udce9é📈",
    *('"""', "\\\n", "\n    ", "%time ", "%%time\n", "%timeit ", "%%bash\n", "x = !", ">>> "),
    *("print ", "lambda: ", "await ", "else:", "elif x:", "try:", "except E, e:", "finally:"),
    *("match x:\n case ", "def f[T](", "class A:", "del ", "return ", "yield ", 'f"{', "# %%\n"),
]
ODD_JSON = [None, True, 7, "", "text", [], [None], [["a"]], {}, {"cells": []}]
ODD_EXPRESSIONS = [
    *("None", "0", "-1", "0.2", "10 ** 400", "1 / 0", "''", "b'a'", "...", "()", "[]", "{}", "X"),
    *("[X, *y]", "{**X}", "X[:]", "X[::0]", "X[[]]", "X.T", "~X", "len(X)", "range(10 ** 12)"),
    *("lambda *a, **k: a", "(x for x in X)", "(X := X)", "f'{X}'", "[[]] * 10 ** 9", "{[]: 1}"),
]


def samples():
    """Names and texts: the ordinary files, the marked cases and the catalogue's examples."""
    root = Path(__file__).parents[2]
    paths = sorted([*root.glob("fixtures/cases/**/*.py"), *root.glob("rules/*/*.py")])
    return [
        *ordinary.leaky_scripts().items(),
        *((name, json.dumps(made, indent=1)) for name, made in ordinary.leaky_notebooks().items()),
        *((path.name, path.read_text(encoding="utf-8")) for path in paths),
    ]


def mutant(seed, originals):
    """The name and the bytes of one damaged file."""
    rng = random.Random(seed)
    name, text = rng.choice(originals)
    if name.endswith(".py") and rng.random() < 0.2:
        name, text = name[:-2] + "ipynb", json.dumps(ordinary.notebook(*text.split("\n\n")))
    if name.endswith(".py"):
        text = _damage_code(rng, text)
    elif rng.random() < 0.85:
        text = _damage_notebook(rng, json.loads(text))
    else:
        text = _damage_text(rng, text)
    encoding = rng.choice(["utf-8"] * 12 + ["utf-8-sig", "utf-16", "cp1252"])
    return name, text.encode(encoding, "surrogatepass" if "utf" in encoding else "replace")


def check(name, content):
    """Raises if anything goes wrong. Gives whether the file was read rather than refused."""
    try:
        source = parse_source(content, name)
    except UnreadableFileError:
        return False
    for node in ast.walk(source.tree):
        if isinstance(node, ast.stmt | ast.Call):
            _check_span(source, source.span(node))
            _check_span(source, source.statement_span(node))
    for comment in source.comments():
        assert source.line_text(comment.cell, comment.line).endswith(comment.text)
    analyse(source, set(RULES), Extensions(), None)
    return True


def _check_span(source, span):
    assert 1 <= span.line <= span.end_line
    assert 1 <= span.column <= len(source.line_text(span.cell, span.line)) + 1
    assert source.raw_line(span.cell, span.line) >= 1


def _damage_notebook(rng, document):
    cells = document.get("cells") or document["worksheets"][0]["cells"]
    cell = rng.choice(cells)
    if rng.random() < 0.2:
        owner = rng.choice([document, cell])
        owner[rng.choice(sorted(owner))] = rng.choice(ODD_JSON)
    else:
        key = "input" if "input" in cell else "source"
        cell[key] = _damage_code(rng, "".join(cell[key])).splitlines(keepends=True)
    return json.dumps(document, indent=rng.choice([None, 1]))


def _damage_code(rng, text):
    # Damage that leaves valid Python is what reaches the analysis.
    damage = rng.choice([_damage_text, _damage_lines, _swap_words, _swap_expressions])
    for _ in range(rng.randint(1, 5)):
        text = damage(rng, text)
    return text


def _damage_text(rng, text):
    start = rng.randint(0, len(text))
    if rng.random() < 0.3:
        start = text.rfind("\n", 0, start) + 1
    end = start + rng.choice([0, 0, 0, 1, 1, 5, 40, len(text)])
    return text[:start] + rng.choice([*FRAGMENTS, ""]) + text[end:]


def _damage_lines(rng, text):
    lines = text.split("\n")
    line = lines.pop(at := rng.randrange(len(lines)))
    margin = line[: len(line) - len(line.lstrip())]
    header = rng.choice(["for X in X:", "while y:", "if X:", "def f(X):", "with X as y:", "try:"])
    replacement = rng.choice([[], [line, line], ["  " + line], [margin + header, "    " + line]])
    if not replacement and rng.random() < 0.5:
        lines.insert(rng.randint(0, len(lines)), line)
    else:
        lines[at:at] = replacement
    return "\n".join(lines)


def _swap_words(rng, text):
    if not (words := list(re.finditer(r"\w+", text))):
        return text
    old, new = rng.choices(words, k=2)
    return text[: old.start()] + new[0] + text[old.end() :]


def _swap_expressions(rng, text):
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError):
        return _swap_words(rng, text)
    nodes = [n for n in ast.walk(tree) if isinstance(n, ast.expr) and n.lineno == n.end_lineno]
    if not nodes or "\r" in text or not text.isascii():
        return text
    lines = text.split("\n")
    old, other = rng.choices(nodes, k=2)
    borrowed = lines[other.lineno - 1][other.col_offset : other.end_col_offset]
    new = rng.choice([borrowed, rng.choice(ODD_EXPRESSIONS)])
    new = rng.choice(["({})"] * 6 + ["*{}", "**{}", ""]).format(new)
    line = lines[old.lineno - 1]
    lines[old.lineno - 1] = line[: old.col_offset] + new + line[old.end_col_offset :]
    return "\n".join(lines)
