"""`leaklint audit`: each score, the way that its rows took, and whether it can be trusted."""
