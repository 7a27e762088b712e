"""The history on disk: ledger.csv, its backup and locks, and the results that people bring in."""
