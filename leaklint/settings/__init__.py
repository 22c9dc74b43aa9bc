"""The settings for each file: the nearest settings file, overridden by the caller's options."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, NamedTuple

from leaklint import paths
from leaklint.domain.extensions import Extensions
from leaklint.findings import IMPACTS, Impact
from leaklint.fingerprints import digest
from leaklint.selection import DEFAULT_CODES, Selection
from leaklint.settings.files import SettingsFile, read_settings, settings_in
from leaklint.settings.patterns import Patterns
from leaklint.sources.discovery import find_files

if TYPE_CHECKING:
    from leaklint.baseline import Baseline

_PROJECT_MARKERS = (".git", "pyproject.toml", "setup.py")


class Options(NamedTuple):
    """Flags, or the arguments of the API. None leaves the matter to the settings file."""

    selection: Selection = Selection()
    min_impact: Impact | None = None
    exclude: tuple[str, ...] | None = None
    force_exclude: bool = False
    config: str | None = None
    baseline: str | None = None
    use_baseline: bool = True
    find_settings: bool = True
    with_dependents: bool = False


class Settings(NamedTuple):
    folder: str | None
    """Where the settings file is, if there is one."""
    codes: frozenset[str]
    min_impact: Impact
    exclude: Patterns
    per_file_ignores: tuple[tuple[Patterns, frozenset[str]], ...]
    extensions: Extensions
    baseline: Baseline | None
    check_tests: bool

    def codes_for(self, path: str) -> frozenset[str]:
        ignored = (codes for patterns, codes in self.per_file_ignores if patterns.match(path))
        return self.codes.difference(*ignored)

    def excludes(self, path: str) -> bool:
        """As under `--force-exclude`. Any other path comes back as a file, or else as missing."""
        return find_files([path], self.exclude.globs, True, self.exclude.folder) == ([], [])


class SettingsFinder:
    """Looks at each folder, and reads each settings file and baseline, once."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._by_folder: dict[str, Settings] = {}
        self._digests: dict[Settings, str] = {}
        self._roots: dict[str, str] = {}
        self._baselines: dict[str, Baseline] = {}
        named = SettingsFile() if options.config is None else read_settings(options.config)
        self._fallback = self._combine(named)

    def for_file(self, path: str) -> Settings:
        return self.for_folder(os.path.dirname(os.path.abspath(path)))

    def for_folder(self, folder: str) -> Settings:
        settings = self._fallback
        if self._options.config is not None or not self._options.find_settings:
            return settings
        unseen = []
        for candidate in paths.upwards(os.path.abspath(folder)):
            if candidate in self._by_folder:
                settings = self._by_folder[candidate]
                break
            unseen.append(candidate)
            if (found := settings_in(candidate)) is not None:
                settings = self._combine(found)
                break
        self._by_folder.update(dict.fromkeys(unseen, settings))
        return settings

    def digest_for(self, path: str) -> str:
        """Equal where the settings of a file are."""
        settings = self.for_file(path)
        if settings not in self._digests:
            self._digests[settings] = digest(repr(_ordered(settings)))[:32]
        return self._digests[settings]

    def root_of(self, path: str) -> str:
        """The project's folder, below which the file's imports are followed."""
        folder = os.path.dirname(os.path.abspath(path))
        if folder not in self._roots:
            configured = self.for_folder(folder).folder
            self._roots[folder] = (
                configured
                if configured is not None and paths.is_below(folder, configured)
                else paths.nearest_folder_with(_PROJECT_MARKERS, folder)
                or (os.getcwd() if paths.is_below(folder, os.curdir) else folder)
            )
        return self._roots[folder]

    def _combine(self, file: SettingsFile) -> Settings:
        options = self._options
        baseline = options.baseline if options.baseline is not None else file.baseline
        return Settings(
            folder=file.folder,
            codes=options.selection.applied_to(file.selection.applied_to(DEFAULT_CODES)),
            min_impact=options.min_impact or file.min_impact or IMPACTS[0],
            exclude=(
                Patterns(file.exclude, file.folder or os.getcwd())
                if options.exclude is None
                else Patterns(options.exclude, os.getcwd())
            ),
            per_file_ignores=file.per_file_ignores,
            extensions=file.extensions,
            baseline=self._baseline(baseline) if options.use_baseline else None,
            check_tests=file.check_tests,
        )

    def _baseline(self, path: str | None) -> Baseline | None:
        if path is None:
            return None
        if path not in self._baselines:
            from leaklint.baseline import Baseline

            self._baselines[path] = Baseline.read(path)
        return self._baselines[path]


def _ordered(value: object) -> object:
    """A set's order differs from one process to the next."""
    if isinstance(value, frozenset):
        return sorted(value)
    return list(map(_ordered, value)) if isinstance(value, tuple) else value
