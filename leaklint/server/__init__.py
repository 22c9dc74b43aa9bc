"""`leaklint server`: the linter behind the Language Server Protocol. Needs the `server` extra."""
