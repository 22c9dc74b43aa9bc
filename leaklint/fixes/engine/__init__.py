"""Choosing rewrites, applying them, and checking each result."""
