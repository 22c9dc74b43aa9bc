"""The rewrites for rows that stand in time order, or in groups."""
