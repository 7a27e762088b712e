"""Plain, immutable data, and what follows from it. No paths, no shell and no numpy."""
