"""The judgebias command."""
