"""The tables that the report shows and exports."""
