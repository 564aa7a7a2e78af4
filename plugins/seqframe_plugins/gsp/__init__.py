"""GSP: level-wise joins, and its trie of candidates."""
