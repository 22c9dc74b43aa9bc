"""The vocabulary of the analysis: rows, tables, steps and the record of a run."""
