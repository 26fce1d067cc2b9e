"""Whether popularity foretells sales beyond an item's own appeal."""
