"""Quick fixes: what `--fix` would write, and the marker that silences a finding."""

from collections.abc import Iterator
from typing import NamedTuple

from lsprotocol import types

from leaklint.server.checking import Checked
from leaklint.server.diagnostics import Shown
from leaklint.server.markers import noqa_edit
from leaklint.server.texts import Text

QUICK_FIX = types.CodeActionKind.QuickFix.value
FIX_ALL = "source.fixAll.leaklint"

Edits = list[tuple[Text, list[types.TextEdit]]]


class Action(NamedTuple):
    title: str
    edits: Edits
    kind: str = QUICK_FIX
    mends: types.Diagnostic | None = None
    is_preferred: bool = False

    def for_client(self, takes_versions: bool) -> types.CodeAction:
        """With versions, the client refuses the edits if the user has typed since."""
        edit = types.WorkspaceEdit(changes={text.uri: edits for text, edits in self.edits})
        if takes_versions:
            name = types.OptionalVersionedTextDocumentIdentifier
            edit = types.WorkspaceEdit(
                document_changes=[
                    types.TextDocumentEdit(name(uri=text.uri, version=text.version), edits)
                    for text, edits in self.edits
                ]
            )
        diagnostics = None if self.mends is None else [self.mends]
        return types.CodeAction(self.title, self.kind, diagnostics, self.is_preferred, edit=edit)


def quick_fixes(checked: Checked, shown: Shown) -> Iterator[Action]:
    if checked.grounds is None or shown.entry is None:
        return
    detection, diagnostic = checked.grounds.detection(shown.entry), shown.diagnostic
    code, (source, node) = detection.code, detection.at.site
    edit = noqa_edit(source, shown.text, source.statement_span(node), source.span(node).line, code)
    yield Action(f"leaklint: add `# noqa: {code}`", [(shown.text, [edit])], mends=diagnostic)


def fix_all(checked: Checked) -> Iterator[Action]:
    if edits := _fix(checked):
        yield Action("leaklint: apply all safe fixes", edits, FIX_ALL)


def _fix(checked: Checked) -> Edits:
    if checked.grounds is None:
        return []
    from leaklint.runner.fixing import fix_file
    from leaklint.sources import parse_source

    linter, source, verdict = checked.grounds
    mended = fix_file(linter, checked.document.given, source, verdict).mended
    if mended is None or mended.content is None:
        return []
    fixed = parse_source(mended.content.decode(), source.path)
    texts = checked.document.texts
    new = {number: fixed.cells[number].text if number in fixed.cells else "" for number in texts}
    return [
        (texts[number], texts[number].edits_to(new[number]))
        for number, cell in source.cells.items()
        if new[number] != cell.text
    ]
