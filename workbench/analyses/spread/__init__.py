"""How far a product spreads from given seeds."""
