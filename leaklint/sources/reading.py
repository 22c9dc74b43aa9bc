"""From a file, its content or flake8's tree to a `Source`."""

import ast
import os
import re
import stat
import warnings
from collections.abc import Iterable

from leaklint.findings import Problem
from leaklint.sources import refusals
from leaklint.sources.cell import Cell
from leaklint.sources.decoding import (
    Decoded,
    Encoding,
    decode,
    marked_encoding,
    script_encoding,
    unify_line_ends,
    utf8,
)
from leaklint.sources.parsing import PARSE_ERRORS, Parsed, Skipped
from leaklint.sources.refusals import UnreadableFileError
from leaklint.sources.source import Source
from leaklint.sources.stand_ins import is_forgetting_mark, is_stand_in

_MAX_WARNINGS = 20


def read_source(path: str) -> Source:
    """Read and parse the file at `path`."""
    try:
        with open(path, "rb") as file:
            status = os.fstat(file.fileno())
            refusals.refuse_large_file(status.st_size)
            # A pipe has no size, and may have no end.
            content = file.read(-1 if stat.S_ISREG(status.st_mode) else refusals.MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UnreadableFileError(f"cannot be read: {(error.strerror or '').lower()}") from None
    return parse_source(content, path)


def parse_source(content: bytes | str, path: str) -> Source:
    """Parse a script, or what else the suffix of `path` or the content says that it is."""
    refusals.refuse_large_file(len(content))
    raw = utf8(content) if isinstance(content, str) else content
    # The parser warns of such things as "\d", which are no concern of this tool.
    with warnings.catch_warnings(action="ignore"):
        if path.lower().endswith(".ipynb") or _looks_like_notebook(raw):
            return _read_notebook(raw, path)
        refusals.refuse_long_code(len(content) // 4)
        is_quarto = path.lower().endswith(".qmd")
        if isinstance(content, str):
            decoded = Decoded(content.removeprefix("\ufeff"), marked_encoding(raw))
        else:
            decoded = decode(content, (marked_encoding if is_quarto else script_encoding)(content))
        if is_quarto:
            return _read_quarto(raw, decoded, path)
        return _read_script(raw, decoded, path, None)


def source_from_tree(tree: ast.Module, lines: Iterable[str], path: str) -> Source:
    """A script that is already parsed. `tree` is left as it is."""
    text = "".join(lines).removeprefix("\ufeff")
    with warnings.catch_warnings(action="ignore"):
        return _read_script(utf8(text), Decoded(text, Encoding()), path, tree)


def _looks_like_notebook(content: bytes) -> bool:
    """Notebook JSON is often a valid Python expression, which would pass as a clean script."""
    start = content[:200].removeprefix(b"\xef\xbb\xbf").lstrip()
    keys = rb'\{\s*"(?:cells|metadata|nbformat|nbformat_minor|worksheets)"\s*:'
    return start.startswith(b"{") and re.match(keys, start) is not None


def _read_script(content: bytes, decoded: Decoded, path: str, tree: ast.Module | None) -> Source:
    text = unify_line_ends(decoded.text)
    refusals.refuse_stand_in(text)
    refusals.refuse_long_code(len(text), text.count("\n"))
    skipped: list[Skipped] = []
    if tree is None:
        ((text, skipped),) = _within_limits([text])
    body, more = _parse_script(text) if tree is None else Parsed(tree.body, [])
    skipped = skipped + more
    if "get_ipython" in text:
        from leaklint.sources.notebooks.nbconvert import unwrap_magics

        body, more = unwrap_magics(body, text, 0)
        skipped = skipped + more
    if "marimo" in text:
        from leaklint.sources.notebooks.marimo import unwrap_app

        body, more = unwrap_app(body)
        skipped = skipped + more
    cell = Cell(None, decoded.text)
    problems = _encoding_warnings(path, decoded.guessed_at)
    problems += _skip_warnings(path, body, [(cell, part) for part in sorted(skipped)])
    tree = _module(body)
    return Source(
        path, tree, [cell], problems, content=content, encoding=decoded.encoding, is_notebook=False
    )


def _parse_script(text: str) -> Parsed:
    try:
        return Parsed(ast.parse(text).body, [])
    except PARSE_ERRORS:
        from leaklint.sources.recovery.broken_code import recover

        return recover(text, 0)


def _read_notebook(content: bytes, path: str) -> Source:
    from leaklint.sources.notebooks.jupyter import read_notebook

    cells, encoding, guessed_at = read_notebook(content)
    tree, problems = _parse_cells(cells, path)
    problems[:0] = _encoding_warnings(path, guessed_at)
    return Source(path, tree, cells, problems, content=content, encoding=encoding, is_notebook=True)


def _read_quarto(content: bytes, decoded: Decoded, path: str) -> Source:
    """It is one cell with no number, like a script, so that its lines are those of the file."""
    from leaklint.sources.notebooks.quarto import python_chunks

    text = unify_line_ends(decoded.text)
    refusals.refuse_stand_in(text)
    refusals.refuse_long_code(len(text), text.count("\n"))
    cells = [Cell(None, decoded.text, among_prose=tuple(python_chunks(text)))]
    tree, problems = _parse_cells(cells, path)
    problems[:0] = _encoding_warnings(path, decoded.guessed_at)
    return Source(
        path, tree, cells, problems, content=content, encoding=decoded.encoding, is_notebook=False
    )


def _parse_cells(cells: list[Cell], path: str) -> tuple[ast.Module, list[Problem]]:
    from leaklint.sources.notebooks.cell_parsing import parse_cell

    chunks = [(cell, chunk) for cell in cells for chunk in cell.chunks()]
    texts = _within_limits([chunk.code for _, chunk in chunks])
    body: list[ast.stmt] = []
    skipped: list[tuple[Cell, Skipped]] = []
    for (cell, chunk), (text, parts) in zip(chunks, texts, strict=True):
        lines_before = cell.lines_before + chunk.lines_above
        statements, broken = parse_cell(text, lines_before)
        if "get_ipython" in text:
            from leaklint.sources.notebooks.nbconvert import unwrap_magics

            statements, more = unwrap_magics(statements, text, lines_before)
            broken = broken + more
        body += statements
        if parts or broken:
            skipped += ((cell, part.below(chunk.lines_above)) for part in sorted(parts + broken))
    return _module(body), _skip_warnings(path, body, skipped)


def _within_limits(texts: list[str]) -> list[tuple[str, list[Skipped]]]:
    if sum(map(len, texts)) <= refusals.MAX_CODE_TOKENS:
        return [(text, []) for text in texts]
    from leaklint.sources.recovery.pasted_data import without_pasted_data

    return without_pasted_data(texts)


def _module(body: list[ast.stmt]) -> ast.Module:
    if any(map(is_forgetting_mark, body)):
        from leaklint.sources.ipython.forgetting import forget_variables

        body = forget_variables(body)
    return ast.Module(body, [])


def _encoding_warnings(path: str, line: int | None) -> list[Problem]:
    message = "not valid UTF-8, so read as Latin-1; save the file as UTF-8"
    return [] if line is None else [Problem(path, None, line, "warning", message)]


def _skip_warnings(
    path: str, body: list[ast.stmt], skipped: list[tuple[Cell, Skipped]]
) -> list[Problem]:
    """Raises where what was skipped shows that the file as a whole cannot be trusted."""
    if not skipped:
        return []
    for cell, part in skipped:
        if part.conflict_line is not None:
            raise refusals.merge_conflict(part.conflict_line, cell.number)
    if all(map(is_stand_in, body)):
        cell, part = skipped[0]
        place = "" if cell.number is None else f"cell {cell.number}, "
        raise refusals.NothingReadError(
            f"no statement could be read as Python ({place}line {part.line}: {part.reason})"
        )
    problems = []
    for cell, part in skipped[:_MAX_WARNINGS]:
        lines = f"lines {part.line}-{part.end_line}" if part.end_line > part.line else "a statement"
        message = f"skipped {lines}: {part.reason}"
        problems.append(Problem(path, cell.number, part.line, "warning", message))
    if len(skipped) > _MAX_WARNINGS:
        cell, part = skipped[_MAX_WARNINGS]
        message = f"skipped code in {len(skipped) - _MAX_WARNINGS:,} more places from here on"
        problems.append(Problem(path, cell.number, part.line, "warning", message))
    return problems
