"""The open documents' results, kept true as the user types."""

import asyncio
import contextlib
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar
from urllib.parse import unquote

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from leaklint import paths
from leaklint.errors import describe_failure
from leaklint.project.index import Memory
from leaklint.runner import garbage
from leaklint.server.actions import Action
from leaklint.server.checking import Checked, check
from leaklint.server.diagnostics import Presenter, Shown
from leaklint.server.documents import owner_of, snapshot
from leaklint.server.jupyterlab import real_path_behind
from leaklint.server.scheduling import Scheduler
from leaklint.server.texts import Text

# The document that is being typed in goes first. Those that import it wait for a pause.
_PAUSE_SECONDS = 0.3

Value = TypeVar("Value")


class Outcome(NamedTuple):
    checked: Checked
    shown: dict[str, list[Shown]]
    """By URI: its own texts, and any imported module in which it has a finding."""
    actions: dict[int | None, list[Action]]
    """By entry, as far as they have been asked for: editors ask at every move of the cursor."""

    def owns(self, key: str) -> Text | None:
        texts = self.checked.document.texts.values()
        return next((text for text in texts if unquote(text.uri) == key), None)


class Session:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._scheduler = Scheduler(self._check, self._deliver)
        # Analysis changes the recursion limit and the warning filters, so it gets just one thread.
        self._worker = ThreadPoolExecutor(1)
        self._lasting: Memory = {}
        self._root = os.curdir
        self._open: set[str] = set()
        self._outcomes: dict[str, Outcome] = {}
        self._published: dict[str, types.PublishDiagnosticsParams] = {}
        self._task: asyncio.Task[None] | None = None

    def start(self) -> None:
        root = os.path.abspath(self._server.workspace.root_path or os.curdir)
        self._root = real_path_behind(os.path.join(root, "")) or root
        self._task = asyncio.create_task(self._scheduler.run())

    def changed(self, uri: str) -> None:
        """A script or a notebook has been opened, edited or closed."""
        key = owner_of(self._server.workspace, uri)
        if key.endswith(".py") and (path := to_fs_path(uri)):
            real = os.path.realpath(path)
            text = self._server.workspace.text_documents.get(key)
            for other in self._open:
                # What a check that is under way will read is not known yet.
                outcome = None if self._scheduler.is_due(other) else self._outcomes.get(other)
                if outcome is None or outcome.checked.depends_on(real, text.source if text else ""):
                    self._scheduler.invalidate(other, _PAUSE_SECONDS)
        self._open.add(key)
        self._scheduler.invalidate(key)

    def surroundings_changed(self) -> None:
        """A module, the settings or the baseline may be different."""
        for key in self._open:
            self._scheduler.invalidate(key, _PAUSE_SECONDS)

    async def current(self, uri: str) -> Outcome | None:
        """None if the text changes meanwhile, since positions in the request then mean nothing."""
        workspace = self._server.workspace
        key, asked = owner_of(workspace, uri), workspace.get_text_document(uri).version
        await self._scheduler.settled(key)
        is_same = workspace.get_text_document(uri).version == asked
        return self._outcomes.get(key) if is_same and not self._scheduler.is_due(key) else None

    def holds(self, outcome: Outcome) -> bool:
        return any(outcome is fresh for fresh in self._fresh())

    def shown_in(self, key: str) -> list[tuple[Outcome, Shown]]:
        """What the open documents find in a text. Two that call one leaky helper find one leak."""
        distinct: dict[object, tuple[Outcome, Shown]] = {}
        finders = [outcome for outcome in self._fresh() if outcome.shown.get(key)]
        # A document's own findings come first, since only they can be fixed.
        for outcome in sorted(finders, key=lambda outcome: not outcome.owns(key)):
            for shown in outcome.shown[key]:
                entries = outcome.checked.result.entries
                identity = id(shown) if shown.entry is None else entries[shown.entry].identity
                distinct.setdefault(identity, (outcome, shown))
        return list(distinct.values())

    def _fresh(self) -> list[Outcome]:
        return [each for key, each in self._outcomes.items() if not self._scheduler.is_due(key)]

    async def in_worker(self, work: Callable[[], Value], fallback: Value) -> Value:
        try:
            return await asyncio.get_running_loop().run_in_executor(self._worker, work)
        except Exception as error:
            self.log(error)
            return fallback

    def log(self, error: Exception) -> None:
        message = types.LogMessageParams(types.MessageType.Error, describe_failure(error))
        self._server.window_log_message(message)

    async def _check(self, key: str) -> Outcome | None:
        workspace = self._server.workspace
        try:
            document = snapshot(workspace, key)
            modules = self._open_modules()
        except Exception as error:  # such as a URI that no path can be made of
            self.log(error)
            return None
        if document is None:
            return None

        def work() -> Outcome:
            _enter(self._root)
            unsaved = {path: text.content for path, text in modules.items()}
            checked = check(document, unsaved, self._lasting)
            shown = Presenter(checked, modules, workspace.position_codec).by_uri()
            return Outcome(checked, {unquote(uri): each for uri, each in shown.items()}, {})

        outcome = await self.in_worker(work, None)
        self._worker.submit(garbage.collect)
        return outcome

    def _open_modules(self) -> dict[str, Text]:
        scripts = (snapshot(self._server.workspace, k) for k in self._open if k.endswith(".py"))
        return {
            os.path.realpath(script.given.path): script.texts[None]
            for script in scripts
            if script and script.given.has_path and None in script.texts
        }

    def _deliver(self, key: str, outcome: Outcome | None) -> None:
        before = self._outcomes.pop(key, None)
        if outcome is None:
            self._open.discard(key)
        else:
            self._outcomes[key] = outcome
        try:
            self._publish({uri: None for each in (before, outcome) if each for uri in each.shown})
        except Exception as error:  # which would end the scheduler, and with it all later checks
            self.log(error)

    def _publish(self, keys: Iterable[str]) -> None:
        for key in keys:
            shown = [each for _, each in self.shown_in(key)]
            document = self._server.workspace.text_documents.get(key)
            last = self._published.pop(key, None)
            uri = document.uri if document else shown[0].text.uri if shown else last and last.uri
            if not uri:
                continue
            diagnostics = [each.diagnostic for each in shown]
            params = types.PublishDiagnosticsParams(uri, diagnostics, document and document.version)
            if params != last:
                self._server.text_document_publish_diagnostics(params)
            if document or shown:
                self._published[key] = params


def _enter(root: str) -> None:
    """Where no file marks a project's root, the command takes the working folder for it.

    Done for each check, since the folder may have been deleted or made anew.
    """
    for folder in paths.upwards(root):
        with contextlib.suppress(OSError):
            return os.chdir(folder)
