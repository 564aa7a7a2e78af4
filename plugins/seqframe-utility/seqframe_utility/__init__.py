"""High-utility sequential patterns, as a seqframe plugin."""
