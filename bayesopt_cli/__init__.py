"""Tune any script's parameters in few trials, from a YAML file."""

__version__ = "0.1.0"
