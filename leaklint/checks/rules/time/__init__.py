"""LKL5xx: the features or the split ignore time."""
