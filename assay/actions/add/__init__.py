"""What `assay add` makes of a sample: its questions, its rules, its YAML and its files."""
