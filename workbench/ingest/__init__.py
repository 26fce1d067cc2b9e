"""Users' files to tables."""
