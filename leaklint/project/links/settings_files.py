"""Files such as `params.yaml`, in which a project keeps the names of its other files."""

import json
from functools import partial

from leaklint.project.index import Project

_LARGEST = 100_000


def settings_in(project: Project, path: str) -> dict[str, object]:
    """Empty for a file that is missing or faulty: to say so is for the program that reads it."""
    return project.once(("settings file", path), partial(_parsed, project, path))


def _parsed(project: Project, path: str) -> dict[str, object]:
    content = project.content(path)
    if not content or len(content) > _LARGEST:
        return {}
    try:
        if path.endswith(".toml"):
            import tomllib

            return tomllib.loads(content.decode())
        parsed = json.loads(content) if path.endswith(".json") else _from_yaml(content)
    except (ValueError, RecursionError):
        return {}
    return parsed if isinstance(parsed, dict) else {}


def _from_yaml(content: bytes) -> object:
    import yaml

    try:
        # This loader builds nothing but strings, lists and dicts.
        return yaml.load(content, yaml.BaseLoader)
    except yaml.YAMLError:
        return None
