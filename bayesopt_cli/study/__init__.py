"""A search as its ledger holds it. Every change to the ledger goes through here."""

from bayesopt_cli.study.study import Study
from bayesopt_cli.study.transitions import tell_command

__all__ = ["Study", "tell_command"]
