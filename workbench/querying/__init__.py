"""Statements, named queries, analysts' views and stored runs."""
