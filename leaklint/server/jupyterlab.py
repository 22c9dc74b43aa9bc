"""What jupyterlab-lsp needs. Jupyter's server imports this at start-up, so it must stay light."""

import os
import re
import sys
from importlib.util import find_spec
from typing import Any

_LINE_MAGIC = r'(?m)get_ipython\(\)\.run_line_magic\("([^"\n]*)", "(.*)"\)$'


def language_server_spec(manager: object) -> dict[str, dict[str, Any]]:
    """The entry point by which jupyter-lsp finds the server."""
    if find_spec("pygls") is None:
        return {}
    return {
        "leaklint": {
            "version": 2,
            # `-P`, or a `leaklint.py` beside the notebooks would be run in our place.
            "argv": [sys.executable, "-P", "-m", "leaklint", "server"],
            "languages": ["python"],
            "display_name": "leaklint",
            "mime_types": ["text/python", "text/x-ipython", "text/x-python"],
        }
    }


def notebook_behind(path: str) -> str | None:
    """`work/a.ipynb` for `.virtual_documents/work/a.ipynb`, the name of its joined cells."""
    folder = os.path.normpath(os.environ.get("JP_LSP_VIRTUAL_DIR") or ".virtual_documents")
    root, found, rest = path.partition(os.path.join(os.sep, folder, ""))
    return os.path.join(root or os.curdir, rest) if found else None


def with_magics_restored(joined: str) -> str:
    """Line magics arrive as calls, yet columns are taken for those of the line that was typed."""
    return re.sub(
        _LINE_MAGIC, lambda call: "%" + call[1] + re.sub(r'\\([\\"])', r"\1", call[2]), joined
    )
