"""A summary: the few patterns that together describe the data in the fewest bits.

`description` states the encoding and computes a pattern's gain, from the `occurrences` that it
could use. `search` looks for the pattern that gains most, among those that `neighbours` suggests.
`screening` tells it what the constraints allow, and `algorithm` has the engine count its choices.
"""
