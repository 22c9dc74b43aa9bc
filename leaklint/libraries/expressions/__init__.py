"""Recipes for columns: those of polars, `pd.col`, and the text of `query` and `eval`."""
