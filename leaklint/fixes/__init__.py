"""Rewrites that remove a finding. They are planned on the `ast` tree and rendered with libcst."""
