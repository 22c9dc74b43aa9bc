"""Library knowledge that users declare in their settings."""

from typing import NamedTuple


class Extensions(NamedTuple):
    """Qualified names of classes or functions, such as `acme.features.Whitener`."""

    learning_steps: tuple[str, ...] = ()
    stateless_steps: tuple[str, ...] = ()
    splitters: tuple[str, ...] = ()
