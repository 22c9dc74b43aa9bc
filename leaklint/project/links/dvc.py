"""`dvc.yaml` says from which folder a script is run, and with which arguments."""

import os
import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from leaklint.project.index import Project
from leaklint.project.links.settings_files import settings_in
from leaklint.project.modules import ModuleFinder

UNKNOWN_ARGUMENTS = ("$",)


class Command(NamedTuple):
    script: str
    folder: str
    arguments: tuple[str, ...]


def command_of(finder: ModuleFinder) -> Command | None:
    """A script that several stages run has no one list of arguments."""
    project = finder.project
    for folder in finder.folders_above_entry():
        if project.kind(os.path.join(folder, "dvc.yaml")) == "file":
            commands = project.once(("dvc", folder), partial(_commands, project, folder))
            own = [command for command in commands if command.script == finder.entry_path]
            if own:
                return own[0] if len(own) == 1 else own[0]._replace(arguments=UNKNOWN_ARGUMENTS)
    return None


def _commands(project: Project, folder: str) -> list[Command]:
    stages = settings_in(project, os.path.join(folder, "dvc.yaml")).get("stages")
    found: list[Command] = []
    for stage in stages.values() if isinstance(stages, dict) else ():
        if isinstance(stage, dict):
            working = os.path.normpath(os.path.join(folder, str(stage.get("wdir", ""))))
            lines = stage.get("cmd")
            for line in lines if isinstance(lines, list) else [lines]:
                if isinstance(line, str):
                    found += _in_line(
                        re.sub(_REFERENCE, partial(_value, project, folder), line), working
                    )
    return found


_REFERENCE = r"\$\{([\w.]+)\}"


def _value(project: Project, folder: str, reference: re.Match[str]) -> str:
    """`${data.clean}`, from `params.yaml`."""
    value: object = settings_in(project, os.path.join(folder, "params.yaml"))
    for key in reference[1].split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, str) else reference[0]


def _in_line(line: str, folder: str) -> Iterator[Command]:
    import shlex

    for part in line.split("&&"):
        try:
            words = shlex.split(part.replace("\\\n", " "))
        except ValueError:
            continue
        for position, word in enumerate(words):
            is_module = words[position - 1] == "-m"
            if is_module or word.endswith(".py"):
                script = word.replace(".", os.sep) + ".py" if is_module else word
                path = os.path.normpath(os.path.join(folder, script))
                yield Command(path, folder, tuple(words[position + 1 :]))
                break
