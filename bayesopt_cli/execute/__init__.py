"""Runs trials, here or on a cluster, and reads their metrics."""
