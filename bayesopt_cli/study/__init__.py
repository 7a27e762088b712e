"""A search as its ledger holds it. Every change to the ledger goes through here."""

from bayesopt_cli.study.study import Study
from bayesopt_cli.study.transitions import ABANDONED, tell_command

__all__ = ["ABANDONED", "Study", "tell_command"]
