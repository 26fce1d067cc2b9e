"""When network data can help, in theory."""
