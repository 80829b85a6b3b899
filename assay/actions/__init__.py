"""One package for each thing that a user does."""
