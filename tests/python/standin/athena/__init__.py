"""The Athena API, answered by Trino."""
