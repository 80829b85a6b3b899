"""What happened to the deliveries, read from Bronze and the warehouse."""
