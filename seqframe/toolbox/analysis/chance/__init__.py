"""Is a pattern more than chance? `significance`, and the shuffles that other questions use too."""
