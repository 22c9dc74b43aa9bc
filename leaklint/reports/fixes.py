"""What `--fix` did, and what `--diff` shows."""

from collections.abc import Iterator

from leaklint.reports import Style
from leaklint.reports.concise import paint
from leaklint.reports.text import counted, position, printable
from leaklint.results import Run

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def fixed_lines(fixed: dict[str, int], style: Style) -> Iterator[str]:
    for path, count in sorted(fixed.items()):
        yield printable(f"Fixed {counted(count, 'finding')} in {path}.", style.encoding)
    if fixed:
        yield "Scores and stored outputs are now out of date: run the fixed code again."


def interruption(written: dict[str, int]) -> str:
    if not written:
        return "Interrupted. No file was changed."
    return f"Interrupted. {counted(len(written), 'file')} had been rewritten, and no other:"


def withheld_lines(run: Run, style: Style) -> Iterator[str]:
    for _, mended in run.mended:
        for finding, reason in mended.withheld:
            line = f"{position(finding)}: {finding.code} is not fixed: {reason}"
            yield printable(line, style.encoding)


def diff_lines(run: Run, style: Style) -> Iterator[str]:
    for _, mended in run.mended:
        for line in mended.diff:
            # Tabs and line ends are kept, so that the diff of a script can be applied.
            text, colour = line.removesuffix("\r"), _COLOURS.get(line[0])
            pieces = (
                paint(piece, style, fg=colour) if colour else printable(piece, style.encoding)
                for piece in text.split("\t")
            )
            yield "\t".join(pieces) + "\r" * (line.endswith("\r") and text[0] != "@")


def diff_summary(run: Run) -> str:
    count = sum(mended.findings for _, mended in run.mended)
    left = len(run.entries) - count
    if not count:
        return f"Nothing to fix; {counted(left, 'finding')} would remain."
    where = counted(sum(bool(mended.findings) for _, mended in run.mended), "file")
    return f"Would fix {counted(count, 'finding')} in {where}; {left:,} would remain."
