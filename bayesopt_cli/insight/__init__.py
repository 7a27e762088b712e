"""What the search's own model believes, turned back into the user's units and direction.

Everything leaves this package as the plain data of `findings.py`.
"""
