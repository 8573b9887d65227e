"""Whether a judge's replies can support a verdict."""
