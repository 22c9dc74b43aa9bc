"""Find data leakage in Python scripts and notebooks."""

__version__ = "0.1.0"
