"""Finding the files to check."""

from leaklint.sources.discovery.walking import SUFFIXES, find_files

__all__ = ["SUFFIXES", "find_files"]
