"""A small editor that talks to the real server over its standard input and output.

It shares no code with the server or with pygls, and counts columns in UTF-16 for itself.
"""

import json
import queue
import re
import subprocess
import threading
from itertools import count
from pathlib import Path

from tests.scratch import COMMAND

CAPABILITIES = {
    "notebookDocument": {"synchronization": {}},
    "workspace": {
        "workspaceEdit": {"documentChanges": True},
        "didChangeWatchedFiles": {"dynamicRegistration": True},
    },
}
_PATIENCE_SECONDS = 120


def uri_of(path):
    return Path(path).resolve().as_uri()


def offset_in(text, position):
    lines = re.findall(r"[^\r\n]*(?:\r\n|\r|\n|\Z)", text)
    line = lines[position["line"]].encode("utf-16-le")[: 2 * position["character"]]
    return sum(map(len, lines[: position["line"]])) + len(line.decode("utf-16-le"))


def position_in(text, offset):
    *above, line = re.split(r"\r\n|\r|\n", text[:offset])
    return {"line": len(above), "character": len(line.encode("utf-16-le")) // 2}


class Editor:
    def __init__(self, capabilities=CAPABILITIES, command=(*COMMAND, "server"), root="."):
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe)
        self.texts, self.versions, self.cells, self.diagnostics = {}, {}, {}, {}
        self.heard = []
        self._numbers = count(1)
        self._inbox = queue.SimpleQueue()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        start = {"processId": None, "rootUri": uri_of(root), "capabilities": capabilities}
        self.offers = self.ask("initialize", start)["capabilities"]
        self.tell("initialized", {})

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.wait()
        self._reader.join()
        self.process.stdin.close()
        self.process.stdout.close()

    def _read(self):
        length = 0
        for line in self.process.stdout:
            if line.startswith(b"Content-Length:"):
                length = int(line.split()[1])
            elif line == b"\r\n":
                self._inbox.put(json.loads(self.process.stdout.read(length)))
        self._inbox.put(None)

    def send(self, body):
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def tell(self, method, params, **more):
        self.send(
            json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        )

    def ask(self, method, params):
        number = next(self._numbers)
        self.tell(method, params, id=number)
        while "method" in (message := self.listen()) or message["id"] != number:
            pass
        assert "error" not in message, message
        return message.get("result")

    def listen(self):
        message = self._inbox.get(timeout=_PATIENCE_SECONDS)
        assert message is not None, "the server has ended"
        self.heard.append(message)
        if message.get("method") == "textDocument/publishDiagnostics":
            self.diagnostics[message["params"]["uri"]] = message["params"]["diagnostics"]
        elif "method" in message and "id" in message:
            self.send(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": None}).encode())
        return message

    def said(self, method):
        return [message["params"] for message in self.heard if message.get("method") == method]

    def _item(self, uri, text, language):
        self.texts[uri], self.versions[uri] = text, 1
        return {"uri": uri, "languageId": language, "version": 1, "text": text}

    def open(self, path, text, language="python"):
        uri = path if ":" in path else uri_of(path)
        self.tell("textDocument/didOpen", {"textDocument": self._item(uri, text, language)})
        return uri

    def close(self, uri):
        self.tell("textDocument/didClose", {"textDocument": {"uri": uri}})

    def _new_cell(self, notebook, text, language="python", metadata=None):
        uri = notebook.replace("file:", "vscode-notebook-cell:") + f"#W{next(self._numbers)}%3D"
        cell = {"kind": 1 if language == "markdown" else 2, "document": uri, "metadata": metadata}
        return cell, self._item(uri, text, language)

    def open_notebook(self, path, *sources):
        """A source is a text, or a tuple of a text, its language and perhaps its metadata."""
        uri = uri_of(path)
        made = [self._new_cell(uri, *([s] if isinstance(s, str) else s)) for s in sources]
        cells = self.cells[uri] = [cell for cell, _ in made]
        notebook = {"uri": uri, "notebookType": "jupyter-notebook", "version": 1, "cells": cells}
        items = [item for _, item in made]
        self.tell(
            "notebookDocument/didOpen", {"notebookDocument": notebook, "cellTextDocuments": items}
        )
        return uri, [cell["document"] for cell in cells]

    def close_notebook(self, uri):
        texts = [{"uri": cell["document"]} for cell in self.cells.pop(uri)]
        closing = {"notebookDocument": {"uri": uri}, "cellTextDocuments": texts}
        self.tell("notebookDocument/didClose", closing)

    def _change_notebook(self, uri, cells):
        notebook = {"uri": uri, "version": next(self._numbers)}
        change = {"notebookDocument": notebook, "change": {"cells": cells}}
        self.tell("notebookDocument/didChange", change)

    def _splice(self, notebook, start, deleted, cells, **texts):
        self.cells[notebook][start : start + deleted] = cells
        array = {"start": start, "deleteCount": deleted, "cells": cells}
        self._change_notebook(notebook, {"structure": {"array": array, **texts}})

    def swap_cells(self, notebook, index):
        self._splice(notebook, index, 2, self.cells[notebook][index : index + 2][::-1])

    def insert_cell(self, notebook, index, text):
        cell, item = self._new_cell(notebook, text)
        self._splice(notebook, index, 0, [cell], didOpen=[item])
        return item["uri"]

    def delete_cell(self, notebook, index):
        self._splice(
            notebook, index, 1, [], didClose=[{"uri": self.cells[notebook][index]["document"]}]
        )

    def edit(self, uri, span, new):
        text = self.texts[uri]
        start, end = offset_in(text, span["start"]), offset_in(text, span["end"])
        self.texts[uri] = text[:start] + new + text[end:]
        self.versions[uri] += 1
        document = {"uri": uri, "version": self.versions[uri]}
        changes = [{"range": span, "text": new}]
        for notebook, cells in self.cells.items():
            if any(cell["document"] == uri for cell in cells):
                content = [{"document": document, "changes": changes}]
                return self._change_notebook(notebook, {"textContent": content})
        self.tell("textDocument/didChange", {"textDocument": document, "contentChanges": changes})

    def span_of(self, uri, words):
        text = self.texts[uri]
        start = text.rindex(words)
        return {"start": position_in(text, start), "end": position_in(text, start + len(words))}

    def replace(self, uri, old, new):
        """The last occurrence, so that replacing nothing types at the end."""
        self.edit(uri, self.span_of(uri, old), new)

    def text_at(self, uri, span):
        text = self.texts[uri]
        return text[offset_in(text, span["start"]) : offset_in(text, span["end"])]

    def hover(self, uri, words=""):
        position = self.span_of(uri, words)["start"]
        return self.ask("textDocument/hover", {"textDocument": {"uri": uri}, "position": position})

    def shown(self, uri):
        """The diagnostics of the present text: the server answers a hover only once it has them."""
        self.hover(uri)
        return self.diagnostics[uri]

    def underlined(self, uri):
        return [(each.get("code"), self.text_at(uri, each["range"])) for each in self.shown(uri)]

    def actions(self, uri, words, **context):
        params = {"textDocument": {"uri": uri}, "range": self.span_of(uri, words)}
        context["diagnostics"] = []
        found = self.ask("textDocument/codeAction", {**params, "context": context})
        return {action["title"].removeprefix("leaklint: "): action for action in found}

    def apply(self, action):
        for change in action["edit"]["documentChanges"]:
            uri = change["textDocument"]["uri"]
            assert change["textDocument"]["version"] == self.versions[uri]
            for edit in reversed(change["edits"]):
                self.edit(uri, edit["range"], edit["newText"])
