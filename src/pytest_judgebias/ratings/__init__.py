"""From replies, or from users' files, to the ratings table."""
