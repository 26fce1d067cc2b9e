"""What the terminal interface reads through: pages, profiles, summaries, and queries that can be cancelled."""
