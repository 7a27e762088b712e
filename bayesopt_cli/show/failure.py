"""A failed trial, with what may help to mend it."""

import re
from collections.abc import Iterator

from bayesopt_cli.config.config import Config
from bayesopt_cli.config.writing import yaml_text
from bayesopt_cli.core.figures import listing
from bayesopt_cli.core.trial import SECONDS_METRIC
from bayesopt_cli.execute.job import Outcome
from bayesopt_cli.show.terminal import output_lines

LINES_OF_OUTPUT = 15

_NAMED_NUMBER = re.compile(r"""(?<![\w/@.-])([^\W\d][\w/@.-]{0,60})["']?\s{0,9}[:=]\s{0,9}[-+]?\.?\d""")
_ABOUT_TIME = re.compile(r"time|sec|duration|elapsed|wall|speed", re.IGNORECASE)


def failure_lines(config: Config, outcome: Outcome) -> list[str]:
    """The command, the end of what it printed, and how a metric that was not found there might be read."""
    command = ["  $ " + outcome.command.replace("\n", "\n    ")] if outcome.command else []
    output = output_lines(outcome.output)[-LINES_OF_OUTPUT:]
    missing = [name for name in config.metrics if outcome.result.note.startswith(f"{name}: not found in the output")]
    hints = [f"  {hint}" for name in missing for hint in _hints(config, name, "\n".join(reversed(output)))]
    return command + [f"  | {line}" for line in output] + hints


def _hints(config: Config, name: str, output: str) -> Iterator[str]:
    if found := re.search(rf"(?i)(?<![\w/@.-]){re.escape(name)}[ a-z]{{0,30}} (?=[-+]?\.?\d)", output):
        pattern = re.escape(found[0]).replace("\\ ", " ") + r"(\S+)"
        yield f"To read it from that line, add: metrics: {{{yaml_text(name)}: {{pattern: {yaml_text(pattern)}}}}}"
        return
    known = (*config.metrics, *config.space.parameters)
    if others := [other for other in dict.fromkeys(_NAMED_NUMBER.findall(output)) if other not in known]:
        yield f"Names that could stand in the config in place of {name}: {listing(others)}."
    if _ABOUT_TIME.search(name):
        yield f"For the time that the command takes, write {SECONDS_METRIC} in place of {name}."
