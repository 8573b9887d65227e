"""How each API is asked, and how its answers and errors are read. It knows nothing of studies."""
