"""What reaches the user: the terminal, errors, formats and wording."""
