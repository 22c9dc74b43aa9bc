"""Which file a path in a program means, though the folder that it is run from is not known."""

import os

from leaklint.project.links.dvc import command_of
from leaklint.project.modules import ModuleFinder

_HOLD_SCRIPTS = ("src", "scripts")


def place_of(finder: ModuleFinder, spelled: str) -> str:
    """An absolute path, or the address of a remote file."""
    if "://" in spelled:
        return spelled
    if os.path.isabs(spelled):
        return os.path.normpath(spelled)
    spelled = os.path.normpath(spelled.replace("\\", "/"))
    return os.path.normpath(os.path.join(_working_folder(finder, spelled), spelled))


def _working_folder(finder: ModuleFinder, spelled: str) -> str:
    own = os.path.dirname(finder.entry_path)
    first, is_nested, _ = spelled.partition(os.sep)
    if command := command_of(finder):
        return command.folder
    # A notebook runs in its own folder, and so must a script that says `../data`.
    if not finder.entry_path.endswith(".py") or first == os.pardir:
        return own
    folders = finder.folders_above_entry()
    for folder in folders:
        if finder.project.kind(os.path.join(folder, first)):
            return folder
    # The data is not checked in. Scripts below `src` are run from the folder above it.
    for folder in folders[:-1]:
        if os.path.basename(folder) in _HOLD_SCRIPTS:
            return os.path.dirname(folder)
    return folders[-1] if is_nested and folders else own
