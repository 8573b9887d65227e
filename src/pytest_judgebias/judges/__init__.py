"""Request and reply shapes of each kind of judge."""
