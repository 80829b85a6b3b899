"""Assay's jobs, on other tools. A `_job` script runs in a folder that has an inbox."""
