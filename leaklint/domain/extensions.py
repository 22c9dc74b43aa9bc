"""What users declare in their settings about their own code."""

from typing import NamedTuple


class Extensions(NamedTuple):
    """Qualified names of classes or functions, such as `acme.features.Whitener`."""

    learning_steps: tuple[str, ...] = ()
    stateless_steps: tuple[str, ...] = ()
    splitters: tuple[str, ...] = ()
    source_roots: tuple[str, ...] = ()
    """Further folders, absolute, in which imports are looked for."""
    follow_packages: tuple[str, ...] = ()
    """Installed packages whose source is read like the project's own."""
    environment: str | None = None
    """Where they are installed, as an absolute path."""
