"""`mine`, `stream`, `explain` and `Engine`: the registry's parts, run by the engine."""
