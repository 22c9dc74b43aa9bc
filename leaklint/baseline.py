"""The baseline: findings that a team has accepted for now, so that only new ones fail."""

import json
import os
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, NamedTuple, Self

from leaklint import paths
from leaklint.checks.detection import Detection
from leaklint.domain.site import Site
from leaklint.errors import ConfigurationError, os_reason
from leaklint.fingerprints import fingerprint, fingerprint_of
from leaklint.results import Entry
from leaklint.sources import Source

VERSION = 2
_FIELDS = {"path": str, "code": str, "fingerprint": str, "count": int}


class _Accepted(NamedTuple):
    code: str
    fingerprint: str
    learners: tuple[str, ...] | None
    """None in an entry from version 1, which knew only the flagged expression."""


class Baseline:
    """How often each rule fired on each piece of code in each file. It holds no positions."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._folder = os.path.realpath(os.path.dirname(os.path.abspath(path)))
        self._counts: dict[str, Counter[_Accepted]] = {}

    def __repr__(self) -> str:
        """The cache tells settings apart by this."""
        return f"Baseline({self._folder!r}, {self._counts!r})"

    @classmethod
    def read(cls, path: str) -> Self:
        baseline = cls(path)
        for record in _read_records(path):
            learners = tuple(record["learners"]) if "learners" in record else None
            counts = baseline._counts.setdefault(record["path"], Counter())
            counts[_Accepted(record["code"], record["fingerprint"], learners)] += record["count"]
        return baseline

    @classmethod
    def to_update(cls, path: str) -> Self:
        """Whatever else is at `path` is refused: it may be a script named by mistake."""
        if not os.path.exists(path) or (os.path.isfile(path) and not os.path.getsize(path)):
            return cls(path)
        return cls.read(path)

    def new_among(self, detections: Iterable[Detection]) -> list[Detection]:
        """Of identical findings, those beyond the recorded number are new."""
        tally = _Tally(lambda source: self._counts.get(self._key(source.path), Counter()))
        return [detection for detection in detections if not tally.accepts(detection)]

    def update(self, checked: Mapping[str, Collection[str]], entries: Iterable[Entry]) -> None:
        """Record a run. What it did not look at stays, unless the file has gone."""
        for path, codes in checked.items():
            counts = self._counts.get(self._key(path), Counter())
            for accepted in [accepted for accepted in counts if accepted.code in codes]:
                del counts[accepted]
        self._counts = {
            key: counts
            for key, counts in self._counts.items()
            if os.path.exists(os.path.join(self._folder, key))
        }
        found = Counter(
            (entry.finding.path, _Accepted(entry.finding.code, entry.fingerprint, entry.learners))
            for entry in entries
        )
        for (path, accepted), count in found.items():
            # A module that was only imported keeps its entries, which may hold this one already.
            counts = self._counts.setdefault(self._key(path), Counter())
            counts[accepted] = max(counts[accepted], count)

    def write(self) -> None:
        records = ",".join(
            "\n    " + record
            for path, counts in sorted(self._counts.items())
            for record in sorted(_record(path, *entry) for entry in counts.items())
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


class _Tally:
    """Uses up the entries of a baseline on the findings of one check."""

    def __init__(self, entries_of: Callable[[Source], Counter[_Accepted]]) -> None:
        self._entries_of = entries_of
        self._left: dict[Source, dict[tuple[str, str], Counter[tuple[str, ...] | None]]] = {}
        self._accepted_places: set[tuple[str, Site]] = set()

    def accepts(self, found: Detection) -> bool:
        at = found.at.site
        left = self._left_in(at.source, found.code, fingerprint_of(at.node, found.mistake.node))
        # To take a step out of an accepted pipeline makes nothing new. To add one does.
        fitting = [known for known in +left if known is not None and {*found.learners} <= {*known}]
        if fitting:
            left[min(fitting, key=len)] -= 1
            return True
        return any(map(self._accepts_place, ((found.code, at), *found.formerly)))

    def _accepts_place(self, place: tuple[str, Site]) -> bool:
        """Version 1 counted a call once, however many faulty steps it led to."""
        if place not in self._accepted_places:
            code, site = place
            left = self._left_in(site.source, code, fingerprint(site.node))
            if not left[None]:
                return False
            left[None] -= 1
            self._accepted_places.add(place)
        return True

    def _left_in(self, source: Source, code: str, mark: str) -> Counter[tuple[str, ...] | None]:
        if source not in self._left:
            self._left[source] = defaultdict(Counter)
            for accepted, count in self._entries_of(source).items():
                self._left[source][accepted[:2]][accepted.learners] = count
        return self._left[source][code, mark]


def _record(path: str, accepted: _Accepted, count: int) -> str:
    fields = {"path": path, **accepted._asdict(), "count": count}
    return json.dumps({name: value for name, value in fields.items() if value is not None})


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
            f"versions up to {VERSION}; upgrade leaklint"
        )
    if type(version) is not int or version < 1:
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
        learners = record.get("learners", [])
        if not isinstance(learners, list) or not all(isinstance(name, str) for name in learners):
            raise _damaged(path, f"finding {number} has no valid `learners`")
    return records


def _damaged(path: str, cause: str) -> ConfigurationError:
    return ConfigurationError(
        f"{path}: not a baseline, or a damaged one ({cause}); "
        "restore it, or write a new one to a path that is free"
    )
