"""A judge beside the human labels: how far they agree, and the scores that people would have given."""
