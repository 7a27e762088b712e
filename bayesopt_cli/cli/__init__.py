"""The commands: arguments, wiring and exit codes. Each is a module with a click command called `command`."""
