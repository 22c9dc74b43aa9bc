"""What the rules about the label and about time have in common."""
