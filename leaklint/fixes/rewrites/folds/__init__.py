"""The rewrites for a step that comes before cross-validation."""
