"""One rewrite a file. Each turns a detection into a `Change`, or raises `Doubt`."""
