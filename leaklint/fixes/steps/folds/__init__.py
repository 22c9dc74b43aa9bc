"""What stands between raw features and their cross-validation."""
