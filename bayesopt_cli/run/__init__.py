"""Keeps the workers busy, and decides when to stop."""
