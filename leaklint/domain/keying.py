"""What is known of the columns that tell a table's rows apart."""

from collections.abc import Hashable
from typing import NamedTuple

from leaklint.domain.site import Site


class Join(NamedTuple):
    """It brought in the rows of another table, perhaps several for each key."""

    keys: frozenset[Hashable]
    site: Site


class Keying(NamedTuple):
    distinct: frozenset[Hashable] = frozenset()
    """No two rows agree in all of these, as after `drop_duplicates("patient")`."""
    joins: frozenset[Join] = frozenset()


UNKEYED = Keying()
