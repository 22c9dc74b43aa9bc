"""Bytes to text, in a way that can be undone exactly."""

import re
from typing import NamedTuple

from leaklint.sources.refusals import UnreadableFileError, binary_file

_NOT_FOR_TEXT = "the coding line names a codec that is not a text encoding"


class Encoding(NamedTuple):
    """A file's bytes are `bom + text.encode(codec)`."""

    codec: str = "utf-8"
    bom: bytes = b""


class Decoded(NamedTuple):
    text: str
    encoding: Encoding
    guessed_at: int | None = None
    """The first line that is not UTF-8, where the file had to be read as Latin-1."""


def marked_encoding(content: bytes) -> Encoding:
    """The encoding that a byte order mark gives, or else UTF-8."""
    if content[:4].isascii():
        return Encoding()
    import json

    codec = json.detect_encoding(content)
    # The codecs that read a mark also write one, but in this machine's byte order.
    mark = content[: len("".encode(codec))]
    if not mark or codec == "utf-8-sig":
        return Encoding("utf-8", mark)
    return Encoding(f"{codec}-{'le' if mark[0] == 0xFF else 'be'}", mark)


def script_encoding(content: bytes) -> Encoding:
    """The encoding that a byte order mark or a coding line gives, or else UTF-8."""
    marked = marked_encoding(content)
    head = content[:1000]
    if marked.bom or b"coding" not in head:
        return marked
    import tokenize

    # The coding line may itself hold an accented letter, which `tokenize` would refuse.
    lines = (line.decode("ascii", "ignore").encode() for line in head.splitlines())
    try:
        return Encoding(tokenize.detect_encoding(lambda: next(lines) + b"\n")[0])
    except SyntaxError as error:
        raise UnreadableFileError(f"the coding line names an {error.msg}") from None
    except (LookupError, UnicodeError):
        raise UnreadableFileError(_NOT_FOR_TEXT) from None


def decode(content: bytes, encoding: Encoding) -> Decoded:
    body = content[len(encoding.bom) :]
    try:
        return Decoded(body.decode(encoding.codec), encoding)
    except UnicodeDecodeError as error:
        if re.search(rb"[\x00-\x08]", body):
            raise binary_file() from None
        line = len(body[: error.start + 1].splitlines())
        if encoding.codec != "utf-8":
            raise UnreadableFileError(
                f"line {line} is not in the file's declared encoding, {encoding.codec}"
            ) from None
        # Latin-1 loses nothing. `errors="replace"` would, and no parser takes surrogate escapes.
        return Decoded(body.decode("latin-1"), Encoding("latin-1", encoding.bom), line)
    except (LookupError, UnicodeError):
        raise UnreadableFileError(_NOT_FOR_TEXT) from None


def utf8(text: str) -> bytes:
    """JSON escapes and standard input can both put lone surrogates in text."""
    return text.encode("utf-8", "surrogatepass")


def unify_line_ends(text: str) -> str:
    """Only CR, LF and CRLF end a line of Python; `str.splitlines` knows eight more."""
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
