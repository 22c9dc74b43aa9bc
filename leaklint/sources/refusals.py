"""Why a file cannot be checked at all: size limits, and content that is not code."""

import re

MAX_FILE_BYTES = 500_000_000
MAX_CODE_CHARACTERS = 10_000_000
MAX_CODE_LINES = 200_000
# Python's parser takes up to 900 bytes of memory for each.
MAX_CODE_TOKENS = 1_000_000
MAX_BROKEN_STATEMENTS = 5_000

CONFLICT_MARKER = r"(?m)^(?:<{7}|>{7})(?: |\r?$)"


class UnreadableFileError(Exception):
    """The file cannot be checked at all. The message names the cause."""


class NothingReadError(UnreadableFileError):
    """Every statement is broken, as it is while a file's first line is being typed."""


def refuse_large_file(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise UnreadableFileError(f"too large: the limit is {MAX_FILE_BYTES // 10**6} MB a file")


def refuse_long_code(characters: int, lines: int = 0) -> None:
    if characters > MAX_CODE_CHARACTERS:
        raise UnreadableFileError(
            f"too large: the limit is {MAX_CODE_CHARACTERS:,} characters of code a file"
        )
    if lines > MAX_CODE_LINES:
        raise UnreadableFileError(
            f"too large: {lines:,} lines of code, and the limit is {MAX_CODE_LINES:,} a file"
        )


def refuse_many_tokens(tokens: int) -> None:
    if tokens > MAX_CODE_TOKENS:
        raise UnreadableFileError(
            f"too large: the limit is {MAX_CODE_TOKENS:,} names, numbers and signs of code a file"
        )


def refuse_many_broken(statements: int) -> None:
    if statements > MAX_BROKEN_STATEMENTS:
        raise UnreadableFileError(
            f"not Python: more than {MAX_BROKEN_STATEMENTS:,} statements cannot be parsed"
        )


def refuse_stand_in(text: str) -> None:
    """Refuse what a failed download or checkout leaves in the place of a file."""
    start = text[:1000].lstrip().lower()
    if start.startswith("version https://git-lfs."):
        raise UnreadableFileError("a Git LFS pointer, not the file itself; run `git lfs pull`")
    if start.startswith("<") and re.search(r"<(?:!doctype html|html|head|body)\b", start):
        raise UnreadableFileError("an HTML page, not code; download the raw file")
    if "\0" in start:
        raise binary_file()


def binary_file() -> UnreadableFileError:
    return UnreadableFileError("a binary file, not text")


def merge_conflict(line: int, cell: int | None = None) -> UnreadableFileError:
    place = f"line {line}" if cell is None else f"cell {cell}, line {line}"
    return UnreadableFileError(f"an unresolved merge conflict at {place}")
