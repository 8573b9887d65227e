"""From trials and cassettes to a dataset, with no network."""
