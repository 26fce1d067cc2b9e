"""A synthetic world with planted effects, at any scale."""
