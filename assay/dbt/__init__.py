"""Running dbt. No other folder imports it."""
