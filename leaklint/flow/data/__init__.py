"""What happens to tables, whichever library they come from."""
