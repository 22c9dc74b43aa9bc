"""LKL3xx: the model, its features or its split spoil the score."""
