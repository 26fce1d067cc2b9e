"""Stored runs to a document."""
