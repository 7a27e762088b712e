"""The best of a search, for people: its values, the gain over the defaults, and how to run it."""

from collections.abc import Sequence
from pathlib import Path

from bayesopt_cli.config.config import Config
from bayesopt_cli.config.secrets import Secrets
from bayesopt_cli.core.figures import figure, reading
from bayesopt_cli.core.goal import Goal
from bayesopt_cli.core.problem import Problem
from bayesopt_cli.core.trial import Status, Trial
from bayesopt_cli.placeholders.quoting import quote
from bayesopt_cli.show.table import pairs
from bayesopt_cli.show.terminal import paint, printable, printable_lines
from bayesopt_cli.show.trial_table import BEST, metric_names, trial_table


def summary(
    config: Config, title: str, chosen: Sequence[Trial], trials: Sequence[Trial], width: int | None
) -> list[str]:
    """One trial in full, or several as a table under `title`. `trials` is the whole search."""
    defaults = defaults_trial(config, trials)
    if len(chosen) == 1:
        lines, commands = _card(config, chosen[0], defaults), shell_lines(config, chosen[0])
    else:
        lines, commands = [paint(title, bold=True), *trial_table(config, chosen, width)], []
    if defaults is not None and [defaults] != list(chosen):
        values = ", ".join(f"{name} {reading(defaults, name)}" for name in config.objectives)
        lines.append(paint(printable(f"The defaults (trial {defaults.id}) gave {values}."), dim=True))
    if commands:
        lines += ["", *(paint(printable_lines(command), bold=True) for command in commands)]
    return lines


def defaults_trial(problem: Problem, trials: Sequence[Trial]) -> Trial | None:
    """The trial that ran the user's present setting, if the config has one."""
    space = problem.whole.space
    if all(parameter.default is None for parameter in space.searched):
        return None
    defaults = space.complete({}).items()
    return next((t for t in trials if t.status == Status.OK and defaults <= t.point.items()), None)


def gain(objective: Goal, trial: Trial, defaults: Trial | None) -> str:
    """How a trial compares with the defaults; empty if that is not known."""
    value, before = trial.value(objective.name), defaults and defaults.value(objective.name)
    if defaults is None or value is None or before is None:
        return ""
    if trial.id == defaults.id:
        return "the defaults"
    if value == before:
        return "as with the defaults"
    change = abs(value - before)
    # A share means nothing where the metric is zero or changes its sign.
    amount = _percent(change / abs(before)) if value * before > 0 else figure(change)
    verdict = "better" if objective.cost(value) < objective.cost(before) else "worse"
    return f"{amount} {verdict} than the defaults"


def shell_lines(config: Config, trial: Trial) -> list[str]:
    """What to paste into a shell, in the current folder, to run a trial again; nothing without a `command`."""
    commands, folder = command_lines(config, trial), config.path.parent
    return [f"cd {quote(_short(folder))}", *commands] if commands and not folder.samefile(Path()) else commands


def command_lines(config: Config, trial: Trial) -> list[str]:
    """The same, in the config's folder."""
    if config.command is None:
        return []
    commands = filter(None, (config.setup, config.command, config.teardown))
    return Secrets(config).lines_to_paste(commands, config.filling(trial))


def _card(config: Config, trial: Trial, defaults: Trial | None) -> list[str]:
    gains = {objective.name: gain(objective, trial, defaults) for objective in config.goals}
    metrics = [
        (name, paint(value, **BEST if name in gains else {}) + (f"  ({gains[name]})" if gains.get(name) else ""))
        for name in metric_names(config)
        if (value := reading(trial, name))
    ]
    parameters = [
        (name, printable(value) + ("" if name in config.space.parameters else "  (no longer in the config)"))
        for name, value in trial.point.items()
    ]
    return [paint(f"Best: trial {trial.id}", bold=True), *pairs(metrics + parameters)]


def _short(folder: Path) -> str:
    return f"./{folder.relative_to(Path.cwd())}" if folder.is_relative_to(Path.cwd()) else str(folder)


def _percent(share: float) -> str:
    """Never rounded to 0% or 100%, which would say that nothing changed or that nothing is left."""
    digits = next((digits for digits in range(9) if round(100 * share, digits) not in (0, 100)), 0)
    return f"{share:.{max(digits, 1 if share < 0.1 else 0)}%}"
