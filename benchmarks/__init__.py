"""Side-by-side timings of Assay and its peers."""
