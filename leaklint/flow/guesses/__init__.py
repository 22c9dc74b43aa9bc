"""Everything that is inferred from a name, where the dataflow does not tell."""
