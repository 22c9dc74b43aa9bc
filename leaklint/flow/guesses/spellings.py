"""What the user's spelling of an argument says that it is."""

from leaklint.flow.guesses.names import role_of


def is_called_held_out(spelling: str) -> bool:
    return role_of(spelling) == "test"
