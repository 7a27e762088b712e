"""Every figure in docs/benchmarks.md: `problems` are solved by `tuners`, and each of `sections` makes a table."""
