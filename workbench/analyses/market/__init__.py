"""Whether popularity breeds popularity."""
