"""The Glue catalog and Glue jobs, where moto falls short of them."""
