"""Which point to try next, and what the model believes. numpy and scipy live only here."""
