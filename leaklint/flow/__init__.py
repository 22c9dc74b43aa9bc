"""The abstract interpreter: code in, experiments out. It knows Python, and no library."""
