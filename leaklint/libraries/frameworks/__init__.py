"""Deep-learning data sets, networks and training loops."""
