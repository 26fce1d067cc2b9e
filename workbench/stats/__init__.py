"""Estimators, samplers and intervals, on arrays."""
