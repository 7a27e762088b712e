"""The study of a config file, as the commands open it."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from bayesopt_cli.config.config import Config
from bayesopt_cli.core.space import Point
from bayesopt_cli.ledger.store import Ledger
from bayesopt_cli.study.experiment import experiment_of
from bayesopt_cli.study.study import Study


def open_study(config: Config, notify: Callable[[str], None]) -> Study:
    return Study(
        config, Ledger(config, config.dir, notify), notify, partial(tell_command, config), experiment_of(config, notify)
    )


def with_sources(config: Config, has_ledger: bool = True) -> Config:
    """The config, able to read the earlier searches that it names."""
    if not config.learn_from:
        return config
    from bayesopt_cli.exchange.earlier_files import EarlierFiles  # most searches need not pay for this import

    return replace(config, sources=EarlierFiles(config, has_ledger))


def points_tried(config: Config) -> list[Point]:
    """For a config that is still being checked, so it says nothing."""
    return [trial.point for trial in open_study(config, lambda message: None).rows()]


def tell_command(config: Config, trial_id: int, words: Sequence[str]) -> str:
    """A line to paste in the current folder."""
    if config.dir != config.path.with_suffix(".bayesopt"):
        words = [*words, "--dir", _short(config.dir)]
    return shlex.join(["bayesopt", "tell", _short(config.path), str(trial_id), *words])


def _short(path: Path) -> str:
    try:
        return str(path.relative_to(Path.cwd()))
    except (ValueError, OSError):
        return str(path)
