"""A file for each rule: its name, its decision and its wording."""
