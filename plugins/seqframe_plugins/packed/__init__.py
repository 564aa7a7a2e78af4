"""Pattern growth with an index of 16 bits an item."""
