"""Where a finding's step, split and folds stand in the code."""
