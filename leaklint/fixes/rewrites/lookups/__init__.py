"""The rewrites for statistics per key: a group's mean, or a value's count."""
