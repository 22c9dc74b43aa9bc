"""What Python's statements, expressions and built-in values do."""
