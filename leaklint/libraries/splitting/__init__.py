"""Splitters, cross-validation and random draws."""
