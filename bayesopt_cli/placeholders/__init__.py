"""Put a trial's values into text and commands, so that a value always stays a value."""
