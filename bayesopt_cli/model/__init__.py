"""Gaussian processes over arrays. Nothing here knows of configs or trials."""
