"""A failed trial, with what may help to mend it."""

import re

from bayesopt_cli.config.settings import Config
from bayesopt_cli.execute.job import Outcome
from bayesopt_cli.ledger.changes import listing
from bayesopt_cli.show.terminal import output_lines
from bayesopt_cli.trial import SECONDS_METRIC

LINES_OF_OUTPUT = 15

_NAMED_NUMBER = re.compile(r"""(?<![\w/@.-])([^\W\d][\w/@.-]{0,60})["']?\s{0,9}[:=]\s{0,9}[-+]?\.?\d""")
_ABOUT_TIME = re.compile(r"time|sec|duration|elapsed|wall|speed", re.IGNORECASE)


def failure_lines(config: Config, outcome: Outcome) -> list[str]:
    """The command, the end of what it printed, and what a metric that is missing there might be called."""
    command = [f"  $ {outcome.command}"] if outcome.command else []
    output = output_lines(outcome.output)[-LINES_OF_OUTPUT:]
    lines = command + [f"  | {line}" for line in output]
    for name in config.metrics:
        if outcome.result.note.startswith(f"{name}: not found in the output"):
            printed = dict.fromkeys(found for line in reversed(output) for found in _NAMED_NUMBER.findall(line))
            if others := [found for found in printed if found not in (*config.metrics, *config.space.parameters)]:
                lines.append(f"  Names that could stand in the config in place of {name}: {listing(others)}.")
            if _ABOUT_TIME.search(name):
                lines.append(f"  For the time that the command takes, write {SECONDS_METRIC} in place of {name}.")
    return lines
