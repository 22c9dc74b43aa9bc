"""Finding the files to check."""

from leaklint.sources.discovery.walking import SUFFIXES, find_files, is_other_file

__all__ = ["SUFFIXES", "find_files", "is_other_file"]
