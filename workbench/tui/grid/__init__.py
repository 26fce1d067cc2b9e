"""Rows of any number, and what can be done with them."""
