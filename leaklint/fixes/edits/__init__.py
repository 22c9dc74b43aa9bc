"""The edits that rewrites share: new names, imports, and moved or removed statements."""
