"""Recorded replies on disk."""
