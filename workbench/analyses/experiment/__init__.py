"""Randomised trials: designing one, and measuring what it added."""
