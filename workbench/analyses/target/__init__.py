"""Who will adopt, and whether network data helps to tell."""
