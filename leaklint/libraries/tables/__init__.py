"""Frames, series, arrays and tensors: pandas, NumPy, SciPy and polars."""
