"""The messages that the server answers."""

from collections.abc import Iterable
from functools import partial
from typing import Any
from urllib.parse import unquote

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol

from leaklint import __version__
from leaklint.server.actions import FIX_ALL, QUICK_FIX, Action, fix_all, quick_fixes
from leaklint.server.diagnostics import Shown, rule_pages
from leaklint.server.session import Outcome, Session
from leaklint.server.texts import EditedDocument

# Modules, settings and baselines.
_WATCHED = ("**/*.py", "**/leaklint.toml", "**/pyproject.toml", "**/*.json")


class _Protocol(LanguageServerProtocol):
    def handle_message(self, message: Any) -> None:
        super().handle_message(message)
        # pygls keeps the future of every notification that it has handled: 2 MB for 1,000 edits.
        futures = getattr(self, "_request_futures", {})
        for key in [key for key, future in futures.items() if future.done()]:
            del futures[key]


class Server(LanguageServer):
    def __init__(self) -> None:
        # Cells of every kind, so that they have the numbers that the command gives them.
        notebooks = [types.NotebookDocumentFilterWithNotebook(notebook="*")]
        sync = types.NotebookDocumentSyncOptions(notebooks, save=False)
        super().__init__(
            "leaklint", __version__, notebook_document_sync=sync, protocol_cls=_Protocol
        )
        self.session = Session(self)
        self.is_shut_down = False

    def report_server_error(self, error: Exception, source: Any) -> None:
        """pygls would show a pop-up."""
        self.session.log(error)

    def count_lines_truly(self, opened: Iterable[types.TextDocumentItem]) -> None:
        documents, codec = self.workspace.text_documents, self.workspace.position_codec
        for key in documents.keys() & {unquote(item.uri) for item in opened}:
            old = documents[key]
            documents[key] = EditedDocument(
                old.uri, old.source, old.version, old.language_id, position_codec=codec
            )


server = Server()


@server.feature(types.INITIALIZE)
def _initialize(params: types.InitializeParams) -> None:
    server.session.start()


@server.feature(types.INITIALIZED)
def _initialized(params: types.InitializedParams) -> None:
    workspace = server.client_capabilities.workspace
    watching = workspace and workspace.did_change_watched_files
    if watching and watching.dynamic_registration:
        watchers = [types.FileSystemWatcher(glob) for glob in _WATCHED]
        options = types.DidChangeWatchedFilesRegistrationOptions(watchers)
        wish = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
        server.client_register_capability(types.RegistrationParams([wish]))


@server.feature(types.SHUTDOWN)
def _shutdown(params: None) -> None:
    server.is_shut_down = True


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def _text_opened(params: types.DidOpenTextDocumentParams) -> None:
    server.count_lines_truly([params.text_document])
    server.session.changed(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def _text_changed(params: types.DidChangeTextDocumentParams) -> None:
    server.session.changed(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def _text_closed(params: types.DidCloseTextDocumentParams) -> None:
    server.session.changed(params.text_document.uri)


@server.feature(types.NOTEBOOK_DOCUMENT_DID_OPEN)
def _notebook_opened(params: types.DidOpenNotebookDocumentParams) -> None:
    server.count_lines_truly(params.cell_text_documents)
    server.session.changed(params.notebook_document.uri)


@server.feature(types.NOTEBOOK_DOCUMENT_DID_CHANGE)
def _notebook_changed(params: types.DidChangeNotebookDocumentParams) -> None:
    if params.change.cells and (structure := params.change.cells.structure):
        server.count_lines_truly(structure.did_open or ())
    server.session.changed(params.notebook_document.uri)


@server.feature(types.NOTEBOOK_DOCUMENT_DID_CLOSE)
def _notebook_closed(params: types.DidCloseNotebookDocumentParams) -> None:
    server.session.changed(params.notebook_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def _text_saved(params: types.DidSaveTextDocumentParams) -> None:
    server.session.surroundings_changed()


@server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _files_changed(params: types.DidChangeWatchedFilesParams) -> None:
    server.session.surroundings_changed()


@server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
def _configuration_changed(params: types.DidChangeConfigurationParams) -> None:
    server.session.surroundings_changed()


@server.feature(types.TEXT_DOCUMENT_HOVER)
async def _hover(params: types.HoverParams) -> types.Hover | None:
    key = unquote(params.text_document.uri)
    outcome = await server.session.current(params.text_document.uri)
    if outcome is None or (text := outcome.owns(key)) is None:
        return None
    return rule_pages(text, [shown for _, shown in server.session.shown_in(key)], params.position)


@server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([QUICK_FIX, FIX_ALL]))
async def _code_actions(params: types.CodeActionParams) -> list[types.CodeAction]:
    uri, only = params.text_document.uri, params.context.only
    if (outcome := await server.session.current(uri)) is None:
        return []
    wanted: list[tuple[Outcome, Shown | None]] = []
    if not only or QUICK_FIX in only:
        wanted += (
            each for each in server.session.shown_in(unquote(uri)) if each[1].touches(params.range)
        )
    # Only on request, as on saving: it is the costliest, and applies wherever the cursor is.
    if any(kind in ("source", "source.fixAll", FIX_ALL) for kind in only or ()):
        wanted.append((outcome, None))
    actions = [action for each in wanted for action in await _actions_for(*each)]
    if not all(server.session.holds(finder) for finder, _ in wanted):
        return []
    workspace = server.client_capabilities.workspace
    edits = workspace and workspace.workspace_edit
    return [action.for_client(bool(edits and edits.document_changes)) for action in actions]


async def _actions_for(outcome: Outcome, shown: Shown | None) -> list[Action]:
    entry = None if shown is None else shown.entry
    if entry not in outcome.actions:
        found = fix_all(outcome.checked) if shown is None else quick_fixes(outcome.checked, shown)
        outcome.actions[entry] = await server.session.in_worker(partial(list, found), [])
    return outcome.actions[entry]
