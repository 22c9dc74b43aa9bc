"""The project around a file. Every look at another file goes through here."""
