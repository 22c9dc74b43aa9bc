"""LKL1xx: held-out rows shape a step."""
