"""The Python interface: Python values in and out of the same study that the commands use."""

from bayesopt_cli.api.records import Best, Trial
from bayesopt_cli.api.search import Search
from bayesopt_cli.core.errors import BayesoptError

__all__ = ["BayesoptError", "Best", "Search", "Trial"]
