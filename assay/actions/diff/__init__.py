"""`assay diff`: what a change to the project does to the data."""
