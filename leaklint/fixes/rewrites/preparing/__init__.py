"""Rewrites that only spell code otherwise. One stands only if another then mends the finding."""
