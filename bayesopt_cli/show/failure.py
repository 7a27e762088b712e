"""A failed trial, with what may help to mend it."""

import re
from collections.abc import Iterator, Sequence

from bayesopt_cli.config.config import Config, MetricRule
from bayesopt_cli.config.writing import flow_mapping, yaml_text
from bayesopt_cli.core.quantities import parse_number
from bayesopt_cli.core.trial import SECONDS_METRIC
from bayesopt_cli.execute.job import Outcome
from bayesopt_cli.readings.sightings import Offer
from bayesopt_cli.show.terminal import output_lines

LINES_OF_OUTPUT = 15

_ABOUT_TIME = re.compile(r"time|sec|duration|elapsed|wall|speed", re.IGNORECASE)


def failure_lines(config: Config, outcome: Outcome) -> list[str]:
    """The command, the end of what it printed, and how a metric that was not found there might be read."""
    command = ["  $ " + outcome.command.replace("\n", "\n    ")] if outcome.command else []
    output = output_lines(outcome.output)[-LINES_OF_OUTPUT:]
    latest_first = "\n".join(reversed(output))
    hints = [
        f"  {hint}" for name, offers in outcome.offers.items() for hint in _hints(config, name, offers, latest_first)
    ]
    return command + [f"  | {line}" for line in output] + hints


def _hints(config: Config, name: str, offers: Sequence[Offer], output: str) -> Iterator[str]:
    rule = config.rules[name]
    found = re.search(rf"(?i)(?<![\w/@.-]){re.escape(name)}[ a-z]{{0,30}} (?=[-+]?\.?\d)", output)
    if found and not (rule.file or rule.path or rule.pattern):
        pattern = re.escape(found[0]).replace("\\ ", " ") + r"(\S+)"
        yield f"To read it from that line, add: {_rule(config, name, 'pattern', pattern)}"
        return
    known = {other.lower() for other in (*config.metrics, *config.space.parameters) if other != name}
    if offers := [offer for offer in offers if offer.key != "name" or offer.where.lower() not in known]:
        yield f"The likeliest numbers that were seen. To read one as {name}, or in its place, paste its line:"
        yield from (f"  {_line(config, name, offer)}  # {_short(offer.value)}" for offer in offers)
    if _ABOUT_TIME.search(name):
        yield f"For the time that the command takes, write {SECONDS_METRIC} in place of {name}."


def _short(value: str) -> str:
    return value[:20] if (number := parse_number(value)) is None else f"{number:.6g}"


def _line(config: Config, name: str, offer: Offer) -> str:
    if offer.key != "name":
        return _rule(config, name, offer.key, offer.where)
    if config.objectives == (name,) and config.rules[name] == MetricRule() and not config.metric_constraints:
        return f"{config.goals[0].direction}: {yaml_text(offer.where)}"
    return _rule(config, name, "pattern", rf"(?<![\w/@.-]){re.escape(offer.where)}\s*[:=]\s*(.+)")


def _rule(config: Config, name: str, key: str, where: str) -> str:
    rule = config.rules[name]
    fields = {"file": rule.file, key: where, "take": rule.take}
    written = flow_mapping({key: yaml_text(text) for key, text in fields.items() if text})
    return f"metrics: {flow_mapping({yaml_text(name): written})}"
