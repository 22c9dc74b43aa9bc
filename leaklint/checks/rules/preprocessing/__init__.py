"""LKL4xx: related mistakes in preprocessing."""
