"""Facts about the user's code, which need no finding."""
