"""Which new items will be hits, and whose purchases tell."""
