"""`leaklint server`: the linter behind the Language Server Protocol. Needs the `server` extra."""


def is_installed() -> bool:
    """Whether the extra is. Another tool may have brought a pygls that is too old."""
    from importlib import metadata

    try:
        return int(metadata.version("pygls").partition(".")[0]) >= 2
    except metadata.PackageNotFoundError:
        return False
