"""One folder per analysis, and the declaration that they share."""
