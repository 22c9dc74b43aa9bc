"""Code that cannot affect a finding, and so is not run."""
