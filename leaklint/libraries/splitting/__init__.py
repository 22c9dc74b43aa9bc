"""Splitters, cross-validation and searches."""
