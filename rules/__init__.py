"""The rule catalogue: a folder per rule, installed as `leaklint.catalogue`."""
