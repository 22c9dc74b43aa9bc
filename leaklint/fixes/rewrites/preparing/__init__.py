"""Rewrites that change no result. One stands only if another then mends the finding."""
