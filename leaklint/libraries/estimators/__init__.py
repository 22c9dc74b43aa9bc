"""Objects that are fitted: transformers, models and their combinations."""
