"""The forms in which notebooks are saved, and the Python in their cells."""
