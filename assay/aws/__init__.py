"""The command's side of AWS."""
