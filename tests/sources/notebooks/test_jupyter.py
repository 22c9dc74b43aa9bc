import json

import pytest

from leaklint.sources import UnreadableFileError, parse_source
from leaklint.sources.notebooks import jupyter
from tests.sources import ordinary_files as ordinary
from tests.sources.looking import cells, code
from tests.sources.ordinary_files import cell

DECOY = {"output_type": "stream", "text": ['"source": ["fit(X)"]} \\', "é📈"], "source": [[{}]]}
DOCUMENT = ordinary.notebook(
    cell("fit(X)", "markdown", attachments={"a.png": {"image/png": "AAAA"}}),
    cell("first = 'é'\n\nfit(X)", outputs=[DECOY]),
    cell("", source=["sec", "ond = 1\nthird = 2\r\n", "", "fourth = 3\n"]),
    cell("", source="fifth = 1\nsixth = 2"),
    metadata={"widgets": {"state": {"cells": []}}},
)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_raw_lines_and_offsets_point_into_the_file(line_end, encoding):
    text = json.dumps(DOCUMENT, indent=1, ensure_ascii=False)
    content = text.replace("\n", line_end).encode(encoding)
    source = parse_source(content, "a.ipynb")
    starts = {(2, 1): "first", (2, 2): '"\\n"', (2, 3): '"fit(X)"', (3, 1): '"sec"'}
    starts |= {(3, 2): "third", (3, 3): "fourth", (4, 1): "fifth", (4, 2): "sixth"}
    for place, expected in starts.items():
        assert expected in text.split("\n")[source.raw_line(*place) - 1]
    assert source.raw_line(2, 3) == source.raw_line(2, 1) + 2
    for number in (2, 3, 4):
        start, end = source.source_offsets(number)
        written = json.loads(content[start:end].decode(source.encoding.codec))
        assert written == DOCUMENT["cells"][number - 1]["source"]
        assert source.cells[number].text == "".join(written)


def test_a_notebook_on_one_line_has_every_cell_on_it():
    assert parse_source(json.dumps(DOCUMENT), "a.ipynb").raw_line(3, 3) == 1


def test_old_worksheets_are_counted_through_and_their_lines_ended():
    old = {"cell_type": "code", "language": "python", "input": ["a = 1", "b = 2"]}
    sheets = [{"cells": [cell("Title", "heading")]}, {"cells": [old]}]
    text = json.dumps({"nbformat": 2, "worksheets": sheets}, indent=1)
    source = parse_source(text, "a.ipynb")
    assert source.span(source.tree.body[1])[:2] == (2, 2)
    assert "b = 2" in text.split("\n")[source.raw_line(2, 2) - 1]


@pytest.mark.parametrize(
    ("metadata", "is_read"),
    [
        ({"kernelspec": {"language": "Python"}}, True),
        ({"kernelspec": {"name": "conda-env-ml"}}, True),
        ({"kernelspec": None, "language_info": {"name": "pyspark"}}, True),
        (None, True),
        ({"language_info": {"name": "julia"}}, False),
        ({"kernelspec": {"name": "ir", "display_name": "R"}}, False),
    ],
)
def test_the_kernel_s_language_decides(metadata, is_read):
    assert code(cells("a = 1", metadata=metadata)) == ("a = 1" if is_read else "")


@pytest.mark.parametrize("name", ["-", "notebook.py", "A.IPYNB"])
def test_a_notebook_is_known_by_its_content_too(name):
    source = parse_source(json.dumps(ordinary.notebook("a = 1")), name)
    assert (source.is_notebook, code(source)) == (True, "a = 1")


class TestLargeNotebooks:
    """Their outputs are passed over without being built."""

    @pytest.fixture(autouse=True)
    def every_notebook_is_large(self, monkeypatch):
        monkeypatch.setattr(jupyter, "_MAX_BYTES_LOADED_WHOLE", 0)

    @pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
    def test_the_cells_are_the_same(self, encoding):
        source = parse_source(json.dumps(DOCUMENT, indent=1).encode(encoding), "a.ipynb")
        assert [made.text for made in source.cells.values()] == [
            "".join(given["source"]) for given in DOCUMENT["cells"][1:]
        ]

    def test_a_conflict_inside_an_output_is_found(self):
        text = json.dumps(DOCUMENT, indent=1).replace('"text": [', '"text": [\n<<<<<<< HEAD')
        line = text.split("\n").index("<<<<<<< HEAD") + 1
        with pytest.raises(UnreadableFileError, match=f"merge conflict at line {line}$"):
            parse_source(text, "a.ipynb")

    def test_an_error_after_the_outputs_names_its_true_line(self):
        text = json.dumps(DOCUMENT, indent=1).replace('"nbformat": 4', '"nbformat": four')
        line = text[: text.index("four,")].count("\n") + 1
        with pytest.raises(UnreadableFileError, match=f"invalid JSON at line {line},"):
            parse_source(text, "a.ipynb")
