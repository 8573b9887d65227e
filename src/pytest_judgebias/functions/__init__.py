"""Python functions as judges: what one is given, and all that its answer depends on."""
