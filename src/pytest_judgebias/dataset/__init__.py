"""The ratings table, and the file that holds it."""
