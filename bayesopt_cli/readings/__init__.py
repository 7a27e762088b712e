"""A metric's value, from a command's output or from a file."""
