"""From an estimate and an expectation to pass, fail or inconclusive."""
