"""Encodings, limits, and files that are not code."""

import json

import pytest

from leaklint.sources import UnreadableFileError, parse_source, read_source, refusals
from tests.sources.looking import cells, code, script, spelling, warnings
from tests.sources.ordinary_files import notebook

CONFLICT = "<<<<<<< HEAD\nseed = 0\n=======\nseed = 1\n>>>>>>> feature\n"


@pytest.mark.parametrize(
    ("text", "codec"),
    [
        ("# coding: latin-1, für\nä = 1; fit(X)", "latin-1"),
        ("#!/usr/bin/env python\r# vim: set fileencoding=cp1251 :\rж = 1; fit(X)", "cp1251"),
        ("# -*- coding: gbk -*-\r\n数 = 1; fit(X)", "gbk"),
        ("ä = 1; fit(X)  # coding: nonsense", "utf-8"),
        ("ä = 1; fit(X)", "utf-8-sig"),
        ("ä = 1; fit(X)", "utf-16"),
        ("\ufeff数 = 1; fit(X)", "utf-16-be"),
        ("\ufeff数 = 1; fit(X)", "utf-32-be"),
        ("\ufeff数 = 1; fit(X)", "utf-32-le"),
    ],
)
def test_a_declared_encoding_is_used_and_can_be_undone(text, codec):
    source = script(text.encode(codec))
    text = text.removeprefix("\ufeff")
    assert (spelling(source, "fit"), source.problems) == ("fit(X)", [])
    assert source.cells[None].text == text
    assert source.encoding.bom + text.encode(source.encoding.codec) == source.content


def test_text_that_is_already_decoded_ignores_its_coding_line():
    assert code(script("\ufeff# coding: latin-1\n数 = 1")) == "数 = 1"


def test_a_stray_byte_is_warned_of_and_the_file_still_read():
    source = script("a = 1\n# modèle\nfit(X)\n".encode("cp1252"))
    assert code(source) == "a = 1\nfit(X)"
    assert [(line, "not valid UTF-8" in text) for _, line, text in warnings(source)] == [(2, True)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.py", b"# coding: klingon\n", "unknown encoding: klingon"),
        ("a.py", b"# coding: rot13\n", "not a text encoding"),
        ("a.py", b"# coding: ascii\n\n# \xe9\n", "line 3 is not in the file's declared encoding"),
        ("a.py", b"version https://git-lfs.github.com/spec/v1\nsize 1\n", "Git LFS pointer"),
        ("a.py", b"\n\n<!doctype html>\n<html>", "HTML page"),
        ("a.py", b"\x80\x04\x95\x01", "binary file"),
        ("a.py", b"404: Not Found", "no statement could be read as Python"),
        ("a.py", b"a = f(\n" + CONFLICT.encode() + b")\n", "merge conflict at line 2"),
        ("a.py", b"1 +\n" * 5001, "more than 5,000 statements"),
        ("a.py", b"\n" * 200_001, "200,001 lines of code, and the limit is 200,000"),
        ("a.py", b"#" * 10_000_001, "10,000,000 characters"),
        ("a.ipynb", b"PK\x03\x04\x00\x00\xff", "binary file"),
        ("a.ipynb", b"import pandas\n", "not JSON"),
        ("a.ipynb", b'{"cells": [],\n}', "invalid JSON at line"),
        ("a.ipynb", b'{"cells": []} {}', "invalid JSON at line 1, column 15"),
        ("a.ipynb", b'{"cells": 3}', "no list of cells"),
        ("a.ipynb", b'{"cells": [null]}', "cell 1 has no type"),
        ("a.ipynb", b'{"cells": [{"cell_type": "code", "source": [1]}]}', "cell 1 is not text"),
        ("a.ipynb", b"[" * 200_000, "too deep"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(name, content, cause):
    with pytest.raises(UnreadableFileError, match=cause):
        parse_source(content, name)


def test_a_notebook_cut_off_anywhere_is_called_truncated():
    content = json.dumps(notebook("é = '📈'"), indent=1).encode()
    for length in range(1, len(content)):
        with pytest.raises(UnreadableFileError, match="truncated JSON"):
            parse_source(content[:length], "a.ipynb")


def test_a_conflict_inside_a_cell_names_the_cell():
    with pytest.raises(UnreadableFileError, match="merge conflict at cell 2, line 1"):
        cells("a = 1", CONFLICT)


def test_conflict_markers_in_a_string_are_text():
    source = script(f'!ls\nexample = """\n{CONFLICT}"""\n1 +\n')
    assert [line for _, line, _ in warnings(source)] == [9]


def test_a_notebook_of_which_nothing_was_read_is_not_called_clean():
    with pytest.raises(UnreadableFileError, match=r"no statement could be read.*cell 1, line 1"):
        cells("y <- df$target", "!ls", metadata={})


def test_the_limit_on_lines_counts_all_cells():
    with pytest.raises(UnreadableFileError, match="too large"):
        cells(*["\n" * 70_000 + "a"] * 3)


def test_a_file_over_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(refusals, "MAX_FILE_BYTES", 10**6)
    (tmp_path / "a.ipynb").write_bytes(b" " * (10**6 + 1))
    with pytest.raises(UnreadableFileError, match="the limit is 1 MB"):
        read_source(str(tmp_path / "a.ipynb"))


def test_a_file_that_cannot_be_opened(tmp_path):
    with pytest.raises(UnreadableFileError, match="cannot be read: no such file"):
        read_source(str(tmp_path / "gone.py"))
