"""What an analyst asks of patterns. Each question has a folder or a file here."""
