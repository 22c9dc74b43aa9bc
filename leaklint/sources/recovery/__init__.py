"""Reading code that does not parse as a whole, statement by statement."""
