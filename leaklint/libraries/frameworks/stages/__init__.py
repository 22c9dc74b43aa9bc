"""Frameworks that call the user's functions as the stages of a pipeline."""
