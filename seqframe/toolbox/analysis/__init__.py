"""What follows mining: matches, features, rules and contrasts, all on the shared matcher."""
