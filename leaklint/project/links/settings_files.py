"""Files such as `params.yaml`, in which a project keeps the names of its other files."""

from functools import partial

from leaklint.project.index import Project

SUFFIXES = (".yaml", ".yml", ".json", ".toml")
_LARGEST = 100_000


def settings_in(project: Project, path: str) -> dict[str, object]:
    """Empty for a file that is missing or faulty: to say so is for the program that reads it."""
    return project.once(("settings file", path), partial(_parsed, project, path))


def _parsed(project: Project, path: str) -> dict[str, object]:
    content = project.content(path)
    if not content or len(content) > _LARGEST:
        return {}
    import tomllib

    import yaml

    try:
        # JSON is YAML too. This loader builds nothing but strings, lists and dicts.
        is_toml = path.endswith(".toml")
        parsed = tomllib.loads(content.decode()) if is_toml else yaml.load(content, yaml.BaseLoader)
    except (yaml.YAMLError, ValueError, RecursionError):
        return {}
    return parsed if isinstance(parsed, dict) else {}
