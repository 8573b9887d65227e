"""Recording through batch APIs, so that a run can stop at any moment and pay for nothing twice."""
