"""The baseline: findings that a team has accepted for now, so that only new ones fail."""

import json
import os
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Any, Self

from leaklint import paths
from leaklint.checks.detection import Detection
from leaklint.errors import ConfigurationError, os_reason
from leaklint.fingerprints import fingerprint
from leaklint.results import Entry

VERSION = 1
_FIELDS = {"path": str, "code": str, "fingerprint": str, "count": int}


class Baseline:
    """How often each rule fired on each piece of code in each file. It holds no positions."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._folder = os.path.realpath(os.path.dirname(os.path.abspath(path)))
        self._counts: dict[str, Counter[tuple[str, str]]] = {}

    @classmethod
    def read(cls, path: str) -> Self:
        baseline = cls(path)
        for record in _read_records(path):
            counts = baseline._counts.setdefault(record["path"], Counter())
            counts[record["code"], record["fingerprint"]] += record["count"]
        return baseline

    @classmethod
    def to_update(cls, path: str) -> Self:
        """Whatever else is at `path` is refused: it may be a script named by mistake."""
        if not os.path.exists(path) or (os.path.isfile(path) and not os.path.getsize(path)):
            return cls(path)
        return cls.read(path)

    def new_among(self, path: str, detections: Iterable[Detection]) -> list[Detection]:
        """Of identical findings, those beyond the recorded number are new."""
        left = Counter(self._counts.get(self._key(path), ()))
        new = []
        for detection in detections:
            identity = detection.code, fingerprint(detection.at.site.node)
            left[identity] -= 1
            if left[identity] < 0:
                new.append(detection)
        return new

    def update(self, checked: Mapping[str, Collection[str]], entries: Iterable[Entry]) -> None:
        """Record a run. What it did not look at stays, unless the file has gone."""
        for path, codes in checked.items():
            counts = self._counts.get(self._key(path), Counter())
            for identity in [identity for identity in counts if identity[0] in codes]:
                del counts[identity]
        self._counts = {
            key: counts
            for key, counts in self._counts.items()
            if os.path.exists(os.path.join(self._folder, key))
        }
        for entry in entries:
            counts = self._counts.setdefault(self._key(entry.finding.path), Counter())
            counts[entry.finding.code, entry.fingerprint] += 1

    def write(self) -> None:
        records = ",".join(
            "\n    " + json.dumps(dict(zip(_FIELDS, (path, *identity, count), strict=True)))
            for path, counts in sorted(self._counts.items())
            for identity, count in sorted(counts.items())
        )
        text = f'{{\n  "version": {VERSION},\n  "findings": [{records}\n  ]\n}}\n'
        try:
            os.makedirs(self._folder, exist_ok=True)
            paths.write_atomically(self._path, text.encode("ascii"))
        except OSError as error:
            message = f"{self._path}: cannot write the baseline: {os_reason(error)}"
            raise ConfigurationError(message) from error

    def _key(self, path: str) -> str:
        folder, name = os.path.split(os.path.abspath(path))
        seen = paths.relative(os.path.join(os.path.realpath(folder), name), self._folder)
        # macOS can spell an accented name otherwise than the system that wrote the baseline.
        return unicodedata.normalize("NFC", seen)


def _read_records(path: str) -> list[dict[str, Any]]:
    try:
        with open(path, "rb") as file:
            content = file.read()
    except OSError as error:
        hint = "; `--write-baseline` creates one" if isinstance(error, FileNotFoundError) else ""
        message = f"{path}: cannot read the baseline: {os_reason(error)}{hint}"
        raise ConfigurationError(message) from error
    if not content.strip():
        raise _damaged(path, "it is empty")
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        conflict = b"\n<<<<<<< " in b"\n" + content
        raise _damaged(path, "it has a merge conflict" if conflict else str(error)) from error
    version = document.get("version") if isinstance(document, dict) else None
    if type(version) is int and version > VERSION:
        raise ConfigurationError(
            f"{path}: this baseline has version {version}, and this leaklint reads only "
            f"version {VERSION}; upgrade leaklint"
        )
    if version != VERSION:
        raise _damaged(path, "it has no valid `version`")
    if document.keys() != {"version", "findings"}:
        raise _damaged(path, "it must hold just `version` and `findings`")
    records = document["findings"]
    if not isinstance(records, list):
        raise _damaged(path, "`findings` is not a list")
    for number, record in enumerate(records, 1):
        for field, kind in _FIELDS.items():
            value = record.get(field) if isinstance(record, dict) else None
            if type(value) is not kind or not value or (isinstance(value, int) and value < 0):
                raise _damaged(path, f"finding {number} has no valid `{field}`")
    return records


def _damaged(path: str, cause: str) -> ConfigurationError:
    return ConfigurationError(
        f"{path}: not a baseline, or a damaged one ({cause}); "
        "restore it, or write a new one to a path that is free"
    )
