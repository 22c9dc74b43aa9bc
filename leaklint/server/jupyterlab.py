"""What jupyterlab-lsp needs. Jupyter's server imports this at start-up, so it must stay light."""

import os
import re
import sys
from typing import Any

from leaklint.server import is_installed

# What a line magic becomes; `%%time` and `%%capture`; and any other cell magic.
_MAGIC = (
    r'(?m)get_ipython\(\)\.run_line_magic\(".*'
    r"|^# START_CELL_MAGIC\((?s:.*?)^# END_CELL_MAGIC"
    r'|^get_ipython\(\)\.run_cell_magic\("(?s:.*?)"""\)$'
)


def language_server_spec(manager: object) -> dict[str, dict[str, Any]]:
    """The entry point by which jupyter-lsp finds the server."""
    if not is_installed():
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


def real_path_behind(path: str) -> str | None:
    """`work/a.ipynb` for `.virtual_documents/work/a.ipynb`, the name of its joined cells."""
    folder = os.path.normpath(os.environ.get("JP_LSP_VIRTUAL_DIR") or ".virtual_documents")
    root, found, rest = path.partition(os.path.join(os.sep, folder, ""))
    return os.path.join(root or os.curdir, rest) if found else None


def lines_under_magics(joined: str) -> frozenset[int]:
    """jupyterlab-lsp drops the diagnostics of these."""
    lines: set[int] = set()
    for magic in re.finditer(_MAGIC, joined):
        first = joined.count("\n", 0, magic.start()) + 1
        lines.update(range(first, first + magic[0].count("\n") + 1))
    return frozenset(lines)
