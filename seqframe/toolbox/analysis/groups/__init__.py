"""What sets groups of sequences apart? `contrast`."""
