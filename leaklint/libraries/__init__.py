"""What pandas, NumPy, scikit-learn and their kin do to rows."""
