"""Landing: CSV deliveries to Bronze Parquet. Imports only what AWS Glue 6.0 ships."""
