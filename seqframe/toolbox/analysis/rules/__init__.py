"""What warns of an event, how surely and how early? `rules`."""
