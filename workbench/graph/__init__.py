"""Graphs, centralities and cascades, on arrays."""
