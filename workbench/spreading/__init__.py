"""The spreading models and the search for seeds, on arrays."""
