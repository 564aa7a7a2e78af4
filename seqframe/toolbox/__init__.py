"""What comes before and after mining. Nothing in the core depends on it."""
