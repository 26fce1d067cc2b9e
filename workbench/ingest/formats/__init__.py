"""Each file format and layout, read as a table of text."""
