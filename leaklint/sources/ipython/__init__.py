"""What IPython adds to Python, and the edits that take it away again."""
