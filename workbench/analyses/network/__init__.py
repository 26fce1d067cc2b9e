"""The shape of a network, and who is central in it."""
