"""Whom to seed: the paper's nine policies, and a search that aims to beat them."""
