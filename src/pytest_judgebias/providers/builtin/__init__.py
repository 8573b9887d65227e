"""One module a provider, found by its name. Each defines `PROVIDER`."""
