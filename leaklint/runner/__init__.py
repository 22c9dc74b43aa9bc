"""A run: find the files, check each, and gather the results in a stable order."""
