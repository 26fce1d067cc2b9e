"""Tables and charts for terminals, files and pages."""
