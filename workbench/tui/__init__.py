"""The terminal interface. Each pane is loaded when it is first shown."""
