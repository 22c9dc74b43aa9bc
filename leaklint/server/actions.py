"""Quick fixes: what `--fix` would write, and the marker that silences a finding."""

from collections.abc import Iterator
from typing import NamedTuple

from lsprotocol import types

from leaklint.checks.detection import Detection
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
    # A finding in an imported module is fixed from that module's own document.
    for unsafe in (False, True) if source is checked.grounds.source else ():
        if edits := _fix(checked, detection, unsafe):
            title = f"leaklint: fix {code}" + " (unsafe: it may depend on the data)" * unsafe
            yield Action(title, edits, mends=diagnostic, is_preferred=not unsafe)
            break
    edit = noqa_edit(source, shown.text, source.statement_span(node), source.span(node).line, code)
    yield Action(f"leaklint: add `# noqa: {code}`", [(shown.text, [edit])], mends=diagnostic)


def fix_all(checked: Checked) -> Iterator[Action]:
    if edits := _fix(checked):
        yield Action("leaklint: apply all safe fixes", edits, FIX_ALL)


def _fix(checked: Checked, only: Detection | None = None, unsafe: bool = False) -> Edits:
    if checked.grounds is None:
        return []
    from leaklint.runner.fixing import fixed_source

    linter, source, verdict = checked.grounds
    fixed = fixed_source(linter, checked.document.given, source, verdict, only, unsafe)
    texts = checked.document.texts
    new = {number: fixed.cells[number].text if number in fixed.cells else "" for number in texts}
    return [
        (texts[number], texts[number].edits_to(new[number]))
        for number, cell in source.cells.items()
        if new[number] != cell.text
    ]
