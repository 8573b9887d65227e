"""Ratings that users bring in files of their own."""
