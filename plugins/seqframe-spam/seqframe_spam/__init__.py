"""SPAM and CM-SPAM as seqframe plugins."""
