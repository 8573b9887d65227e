"""Intervals and model fits. They know nothing of studies."""
