"""What `assay check` does around the macros: typing a loose file, and reading the results."""
