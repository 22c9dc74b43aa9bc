"""Links between programs, other than imports: shared files, `%run` and DVC's commands."""
