"""Libraries whose models forecast a series from its own past."""
