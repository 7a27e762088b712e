"""How Optuna's `trials_dataframe().to_csv()` names and spells things."""

import re

from bayesopt_cli.core.problem import Problem
from bayesopt_cli.core.trial import SECONDS_METRIC, Status
from bayesopt_cli.ledger.layout import STATUS

STATES = {
    "complete": Status.OK,
    "fail": Status.FAILED,
    "pruned": Status.STOPPED,
    "running": Status.RUNNING,
    "waiting": Status.QUEUED,
}

_DURATION = re.compile(r"([0-9]{1,6}) days? ([0-9]{2}):([0-9]{2}):([0-9]{2}(?:\.[0-9]{1,9})?)")


def is_export(header: list[str]) -> bool:
    return any(title.lower().startswith("params_") for title in header)


def titles(problem: Problem) -> dict[str, list[str]]:
    """What each of our columns may be called there, the likeliest first. `values_0` says too little to be used."""
    found = {name: [f"params_{name}"] for name in problem.space.parameters}
    found |= {name: [f"values_{name}", f"value_{name}", f"user_attrs_{name}"] for name in problem.measures}
    if len(problem.goals) == 1:
        found[problem.goals[0].name].append("value")
    found[SECONDS_METRIC].append("duration")
    return found | {STATUS: ["state"]}


def seconds(cell: str) -> str:
    """`0 days 00:01:02.5` as `62.5 s`; anything else as it is."""
    if not (match := _DURATION.fullmatch(cell.strip())):
        return cell
    days, hours, minutes, rest = map(float, match.groups())
    return f"{((days * 24 + hours) * 60 + minutes) * 60 + rest:.6f} s"
