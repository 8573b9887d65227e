"""From the ratings table to estimates and verdicts."""
