"""Each provider's batch API: the same requests, answered within a day at about half the price."""
