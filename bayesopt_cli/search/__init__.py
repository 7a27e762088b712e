"""What to run next. `planner.py` chooses the kind of trial, and the rest finds new settings."""
