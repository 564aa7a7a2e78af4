"""What the plugins of file formats share: opening text, finding a header, listing a folder."""
