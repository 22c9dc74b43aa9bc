"""What is open in the editor, in the form that the linter takes."""

import json
import os
from typing import Any, NamedTuple
from urllib.parse import unquote, urlparse

from lsprotocol import types
from pygls.uris import to_fs_path
from pygls.workspace import TextDocument, Workspace

from leaklint.runner.linter import Input
from leaklint.server.jupyterlab import lines_under_magics, real_path_behind
from leaklint.server.texts import Text


class Document(NamedTuple):
    """A script or a notebook, at one moment."""

    given: Input
    texts: dict[int | None, Text]
    """By the number of the cell, as findings give it."""
    unmarkable: frozenset[int] = frozenset()
    """Lines on which the editor would show no diagnostic."""


def owner_of(workspace: Workspace, uri: str) -> str:
    """The key of the script or notebook that a text belongs to. Clients differ in their quoting."""
    notebook = workspace.get_notebook_document(cell_uri=uri)
    return unquote(uri if notebook is None else notebook.uri)


def snapshot(workspace: Workspace, key: str) -> Document | None:
    """None for what is closed, or holds no Python."""
    if notebook := workspace.notebook_documents.get(key):
        return _of_notebook(workspace, notebook)
    if document := workspace.text_documents.get(key):
        return _of_text(document)
    return None


def _of_notebook(workspace: Workspace, notebook: types.NotebookDocument) -> Document:
    texts: dict[int | None, Text] = {}
    cells = []
    for number, cell in enumerate(notebook.cells, 1):
        document = workspace.text_documents.get(unquote(cell.document))
        if document and cell.kind == types.NotebookCellKind.Code and _is_python(document):
            texts[number] = _text(document)
            cells.append(_code_cell(document.source, _tags(cell.metadata)))
        else:
            cells.append({"cell_type": "raw", "metadata": {}, "source": ""})
    path, has_path = _path_of(notebook.uri)
    return Document(Input(path, _notebook_json(cells), has_path), texts)


def _of_text(document: TextDocument) -> Document | None:
    path, has_path = _path_of(document.uri)
    if document.language_id in ("quarto", "qmd") and not path.lower().endswith(".qmd"):
        path += ".qmd"
    if not (_is_python(document) or path.lower().endswith(".qmd")):
        return None
    if not path.lower().endswith(".ipynb"):
        return Document(Input(path, document.source, has_path), {None: _text(document)})
    # JupyterLab, and Vim with jupytext, send a notebook's joined Python under its name.
    real = real_path_behind(path)
    given = Input(real or path, _notebook_json([_code_cell(document.source, [])]), has_path)
    unmarkable = lines_under_magics(document.source) if real else frozenset()
    return Document(given, {1: _text(document)}, unmarkable)


def _path_of(uri: str) -> tuple[str, bool]:
    """A document that was never saved has only a label, and takes the workspace's settings."""
    if (path := to_fs_path(uri)) is not None:
        return path, True
    return os.path.basename(unquote(urlparse(uri).path)) or "untitled", False


def _is_python(document: TextDocument) -> bool:
    return "python" in (document.language_id or "python").lower()


def _text(document: TextDocument) -> Text:
    return Text(document.uri, document.version, document.source, document.position_codec)


def _tags(metadata: Any) -> Any:
    """VS Code keeps a cell's own metadata under `metadata`, and once did under `custom`."""
    while isinstance(metadata, dict):
        if "tags" in metadata:
            return metadata["tags"]
        metadata = metadata.get("metadata") or metadata.get("custom")
    return []


def _code_cell(source: str, tags: Any) -> dict[str, Any]:
    never_run: dict[str, Any] = {"execution_count": None, "outputs": []}
    return {"cell_type": "code", "metadata": {"tags": tags}, "source": source, **never_run}


def _notebook_json(cells: list[dict[str, Any]]) -> str:
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})
