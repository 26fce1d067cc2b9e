"""Demand forecast from search volume, judged against a baseline."""
