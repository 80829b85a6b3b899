"""The Glue job, Spark and the catalog."""
