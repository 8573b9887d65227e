"""The tables of results that no verdict rests on."""
