"""Text to numbers, times and flags, in SQL."""
