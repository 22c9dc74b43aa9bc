"""From a change to text, bytes, a diff and the file."""
