"""The standard battery as a study, from a judge and a file of its work."""
