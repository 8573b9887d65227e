"""Terminal output, the HTML page, figures and exports."""
