"""From a study to its trials and their prompts. Pure: no disk, no network."""
