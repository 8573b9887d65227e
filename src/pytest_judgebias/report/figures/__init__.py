"""The figures. Only these modules import matplotlib."""
