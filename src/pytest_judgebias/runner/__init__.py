"""The pytest session: collection, items and the session-end fit."""
