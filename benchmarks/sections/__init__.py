"""Each section is a function from the options to a table, and has a marked block in docs/benchmarks.md."""
