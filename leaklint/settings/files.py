"""Reading `leaklint.toml` and `[tool.leaklint]`, and refusing what is mistyped."""

import os
from typing import Any, NamedTuple

from leaklint import paths
from leaklint.domain.extensions import Extensions
from leaklint.errors import ConfigurationError, os_reason, suggestion
from leaklint.findings import IMPACTS, Impact
from leaklint.selection import Selection, codes_of, parse_selectors
from leaklint.settings.patterns import Patterns, parse_globs

KEYS = (
    "select",
    "extend-select",
    "ignore",
    "min-impact",
    "exclude",
    "per-file-ignores",
    "baseline",
    "check-tests",
    "source-roots",
    "follow-packages",
    "environment",
    "learning-steps",
    "stateless-steps",
    "splitters",
)


class SettingsFile(NamedTuple):
    folder: str | None = None
    selection: Selection = Selection()
    min_impact: Impact | None = None
    exclude: tuple[str, ...] = ()
    per_file_ignores: tuple[tuple[Patterns, frozenset[str]], ...] = ()
    baseline: str | None = None
    extensions: Extensions = Extensions()
    check_tests: bool = False


def settings_in(folder: str) -> SettingsFile | None:
    """The settings that a folder holds. A `pyproject.toml` without our table holds none."""
    if os.path.isfile(path := os.path.join(folder, "leaklint.toml")):
        return read_settings(paths.shortened(path))
    if not os.path.isfile(path := os.path.join(folder, "pyproject.toml")):
        return None
    path = paths.shortened(path)
    content = _read(path)
    # Most never mention us, and are not worth a TOML parser. NULs would hide the word in UTF-16.
    if b"leaklint" not in content.replace(b"\0", b"").lower():
        return None
    table = _tool_table(_parse(content, path), path)
    return None if table is None else _validate(table, path)


def read_settings(path: str) -> SettingsFile:
    document = _parse(_read(path), path)
    if os.path.basename(path) != "pyproject.toml" and "tool" not in document:
        return _validate(document, path)
    table = _tool_table(document, path)
    if table is None:
        raise ConfigurationError(f"{path}: has no `[tool.leaklint]` table")
    if strays := [key for key in KEYS if key in document]:
        raise ConfigurationError(f"{path}: `{strays[0]}` stands outside `[tool.leaklint]`")
    return _validate(table, path)


def parse_impact(value: object, origin: str) -> Impact:
    for impact in IMPACTS:
        if str(value).lower() == impact:
            return impact
    hint = suggestion(str(value), IMPACTS) or f"; the levels are {', '.join(IMPACTS)}"
    raise ConfigurationError(f"{origin}: unknown impact `{value}`{hint}")


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise ConfigurationError(f"{path}: cannot read the settings: {os_reason(error)}") from error


def _parse(content: bytes, path: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise ConfigurationError(f"{path}: TOML must be saved as UTF-8") from error
    except (ValueError, RecursionError) as error:
        raise ConfigurationError(f"{path}: invalid TOML: {error}") from error


def _tool_table(document: dict[str, Any], path: str) -> object:
    for parent in ("tool", "tools", ""):
        tables = document.get(parent) if parent else document
        if not isinstance(tables, dict):
            continue
        if parent == "tool" and "leaklint" in tables:
            return tables["leaklint"]
        for name in tables:
            if name.lower().replace("_", "-") in ("leaklint", "leaklint-static"):
                header = f"{parent}.{name}".lstrip(".")
                raise ConfigurationError(
                    f"{path}: unknown table `[{header}]`; did you mean `[tool.leaklint]`?"
                )
    return None


def _validate(table: object, path: str) -> SettingsFile:
    if not isinstance(table, dict):
        raise ConfigurationError(f"{path}: `tool.leaklint` must be a table")
    for key in table:
        if key not in KEYS:
            hint = suggestion(key, KEYS) or f"; the settings are {', '.join(KEYS)}"
            raise ConfigurationError(f"{path}: unknown setting `{key}`{hint}")
    folder = os.path.dirname(os.path.abspath(path))

    def value(key: str, default: object = ()) -> tuple[object, str]:
        return table.get(key, default), f"{path}: `{key}`"

    return SettingsFile(
        folder=folder,
        selection=Selection(
            _selectors(*value("select")) if "select" in table else None,
            _selectors(*value("extend-select")),
            _selectors(*value("ignore")),
        ),
        min_impact=parse_impact(*value("min-impact")) if "min-impact" in table else None,
        exclude=_globs(*value("exclude"), folder),
        per_file_ignores=_per_file_ignores(*value("per-file-ignores", {}), folder),
        baseline=_file_name(*value("baseline"), folder) if "baseline" in table else None,
        extensions=Extensions(
            learning_steps=_qualified_names(*value("learning-steps")),
            stateless_steps=_qualified_names(*value("stateless-steps")),
            splitters=_qualified_names(*value("splitters")),
            source_roots=_folders(*value("source-roots"), folder),
            follow_packages=_import_names(*value("follow-packages")),
            environment=_environment(*value("environment", None), folder),
        ),
        check_tests=_switch(*value("check-tests", False)),
    )


def _switch(value: object, origin: str) -> bool:
    if not isinstance(value, bool):
        raise ConfigurationError(f"{origin} must be `true` or `false`, without quotes")
    return value


def _strings(value: object, origin: str) -> list[str]:
    if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
        return list(value)
    example = f', such as ["{value}"]' if isinstance(value, str) else ""
    raise ConfigurationError(f"{origin} must be a list of strings{example}")


def _selectors(value: object, origin: str) -> tuple[str, ...]:
    return parse_selectors(_strings(value, origin), origin)


def _globs(value: object, origin: str, folder: str) -> tuple[str, ...]:
    return parse_globs(_strings(value, origin), folder, origin)


def _per_file_ignores(
    value: object, origin: str, folder: str
) -> tuple[tuple[Patterns, frozenset[str]], ...]:
    if not isinstance(value, dict):
        raise ConfigurationError(f"{origin} must be a table of patterns and lists of rules")
    ignores = []
    for glob, selectors in value.items():
        if glob.startswith("!"):
            raise ConfigurationError(f"{origin}: the pattern `{glob}` cannot be negated here")
        if isinstance(selectors, dict):
            raise ConfigurationError(f"{origin}: put the pattern that starts `{glob}.` in quotes")
        codes = codes_of(_selectors(selectors, f"{origin}: `{glob}`"))
        ignores.append((Patterns(_globs([glob], origin, folder), folder), codes))
    return tuple(ignores)


def _file_name(value: object, origin: str, folder: str) -> str:
    if not isinstance(value, str) or not value or "\0" in value:
        raise ConfigurationError(f"{origin} must be a file name")
    return paths.shortened(os.path.join(folder, value))


def _folders(value: object, origin: str, folder: str) -> tuple[str, ...]:
    names = _strings(value, origin)
    for name in names:
        if not os.path.isdir(os.path.join(folder, name)):
            raise ConfigurationError(f"{origin}: `{name}` is not a folder")
    return tuple(os.path.normpath(os.path.join(folder, name)) for name in names)


def _import_names(value: object, origin: str) -> tuple[str, ...]:
    names = _strings(value, origin)
    for name in names:
        if not all(part.isidentifier() for part in name.split(".")):
            raise ConfigurationError(
                f"{origin}: `{name}` is not a name to import, such as `acme_features`"
            )
    return tuple(names)


def _environment(value: object, origin: str, folder: str) -> str | None:
    """It may be missing, as in a fresh clone. Each file that needs it then gets a warning."""
    if value is None:
        return None
    if not isinstance(value, str) or not value or "\0" in value:
        raise ConfigurationError(f'{origin} must be the name of a folder, such as ".venv"')
    return os.path.normpath(os.path.join(folder, os.path.expanduser(value)))


def _qualified_names(value: object, origin: str) -> tuple[str, ...]:
    names = _strings(value, origin)
    for name in names:
        if not all(part.isidentifier() for part in name.split(".")):
            raise ConfigurationError(
                f"{origin}: `{name}` is not a qualified name, such as `acme.features.Whitener`"
            )
    return tuple(names)
