"""A search and its trials, over a store. Every change to a trial goes through here."""

from bayesopt_cli.study.on_disk import open_study, points_tried, tell_command, with_sources
from bayesopt_cli.study.study import Study

__all__ = ["Study", "open_study", "points_tried", "tell_command", "with_sources"]
