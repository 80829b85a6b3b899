"""One module per command, or per pair that share their work."""
