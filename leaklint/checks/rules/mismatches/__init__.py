"""LKL2xx: the two sides go through different steps."""
