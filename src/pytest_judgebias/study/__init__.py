"""What the user declares. Standard library only."""
