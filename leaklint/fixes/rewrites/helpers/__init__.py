"""The rewrites for a step inside a function, which gets a parameter to say what it learns from."""
