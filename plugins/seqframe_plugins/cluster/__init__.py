"""Parts for data that lies on a cluster."""
