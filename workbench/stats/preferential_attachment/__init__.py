"""Preferential attachment with fitness and aging."""
