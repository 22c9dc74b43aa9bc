"""Puts lines that were parsed one by one back together, by their indentation."""

import ast
from typing import Any

from leaklint.sources.recovery.line_parsing import Piece

# Python's own limit on levels of indentation.
_MAX_DEPTH = 100


class MisplacedLineError(Exception):
    """A line that is valid in itself has no place where it stands. The message says why."""


class _Block:
    def __init__(self, indent: int, body: list[Any], owners: list[Any]) -> None:
        self.indent = indent
        """Of the header; the block holds the lines that are indented further."""
        self.body = body
        """Statements, or the cases of a `match`."""
        self.owners = owners
        """The nodes that end where the block ends."""
        self.placeholder = body[:]
        body.clear()
        self.decorators: list[ast.expr] = []
        self.open_chain: list[Any] = []
        """The last statement and its `elif`s, while another clause may follow."""

    @property
    def holds_cases(self) -> bool:
        return bool(self.placeholder) and isinstance(self.placeholder[0], ast.match_case)


class BlockBuilder:
    def __init__(self) -> None:
        self._blocks = [_Block(-1, [], [])]

    def add(self, piece: Piece, indent: int) -> None:
        self._close_blocks(indent)
        block = self._blocks[-1]
        decorators, block.decorators = block.decorators, []
        if block.holds_cases != (piece.keyword == "case"):
            raise MisplacedLineError("`match` and `case` do not fit together")
        if piece.opens_block and len(self._blocks) > _MAX_DEPTH:
            raise MisplacedLineError("too many levels of indentation")
        if not piece.statements:
            return
        node: Any = piece.statements[-1]
        owners: list[Any]
        if piece.keyword == "@":
            block.decorators = decorators + node.decorator_list
            return
        if piece.keyword == "case":
            block.body += node.cases
            body, owners = node.cases[0].body, []
        elif piece.keyword in ("elif", "else", "except", "finally"):
            body, owners = _attach_clause(block, piece.keyword, node)
        else:
            if decorators and hasattr(node, "decorator_list"):
                node.decorator_list = decorators
            block.body += piece.statements
            block.open_chain = owners = [node]
            body = node.cases if isinstance(node, ast.Match) else getattr(node, "body", [])
        if piece.opens_block:
            self._blocks.append(_Block(indent, body, owners))
        elif body:
            _extend(owners, body[-1])

    def finish(self) -> list[ast.stmt]:
        self._close_blocks(0)
        return self._blocks[0].body

    def _close_blocks(self, indent: int) -> None:
        while self._blocks[-1].indent >= indent:
            block = self._blocks.pop()
            if not block.body:
                block.body += block.placeholder
            _extend(block.owners, block.body[-1])


def _attach_clause(block: _Block, keyword: str, parsed: Any) -> tuple[list[Any], list[Any]]:
    """Move a clause from its made-up statement to the real one. Gives its body and its owners."""
    chain = block.open_chain
    last = chain[-1] if chain else None
    is_try = isinstance(last, ast.Try | ast.TryStar)
    if keyword == "elif" and isinstance(last, ast.If):
        last.orelse = parsed.orelse
        chain.append(parsed.orelse[0])
        return chain[-1].body, chain[-_MAX_DEPTH:] + chain[:1]
    if keyword == "else" and last and getattr(last, "orelse", None) == []:
        last.orelse = parsed.orelse
        block.open_chain = chain if is_try else []
        return last.orelse, chain
    if keyword == "except" and last and is_try:
        # A lone `try:` was parsed with a made-up `finally`, and before any `except*` was seen.
        last.finalbody = []
        last.__class__ = type(parsed)
        last.handlers += parsed.handlers
        return parsed.handlers[0].body, [last, *parsed.handlers]
    if keyword == "finally" and last and is_try:
        last.finalbody = parsed.finalbody
        block.open_chain = []
        return last.finalbody, chain
    raise MisplacedLineError(f"`{keyword}` follows no statement that it could belong to")


def _extend(owners: list[Any], last: Any) -> None:
    if isinstance(last, ast.match_case):
        last = last.body[-1]
    for owner in owners:
        owner.end_lineno, owner.end_col_offset = last.end_lineno, last.end_col_offset
