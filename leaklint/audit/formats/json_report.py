"""The audit as JSON. Fields may be added, and are never removed."""

import json
from collections.abc import Iterator

from leaklint.reports import Style
from leaklint.scores import Audit

VERSION = 1


def render(audit: Audit, style: Style) -> Iterator[str]:
    fields = {name: _plain(value) for name, value in audit._asdict().items()}
    yield json.dumps({"version": VERSION, **fields}, indent=2)


def _plain(value: object) -> object:
    if not isinstance(value, tuple):
        return value
    items = list(map(_plain, value))
    names = getattr(value, "_fields", None)
    return dict(zip(names, items, strict=True)) if names else items
