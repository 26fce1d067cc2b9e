"""Checked rows to the stored tables."""
