"""What people and scripts read: formats, tables and progress."""
