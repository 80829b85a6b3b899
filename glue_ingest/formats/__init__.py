"""Reading a file's bytes as a header and records of text."""
