"""How Optuna's `trials_dataframe().to_csv()` names and spells things."""

import re

from bayesopt_cli.core.problem import Problem
from bayesopt_cli.core.trial import SECONDS_METRIC, Status
from bayesopt_cli.ledger.layout import STATUS, Cells

STATES = {
    "complete": Status.OK,
    "fail": Status.FAILED,
    "pruned": Status.STOPPED,
    "running": Status.RUNNING,
    "waiting": Status.QUEUED,
}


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


def translated(cells: Cells) -> Cells:
    """With our statuses, and `0 days 00:01:02.5` as `0d 00h 01m 02.5s`."""
    state, duration = cells.get(STATUS, ""), cells.get(SECONDS_METRIC, "")
    duration = re.sub(r"([0-9]+) days? ([0-9]+):([0-9]+):([0-9.]+)", r"\1d \2h \3m \4s", duration)
    return cells | {STATUS: STATES.get(state.strip().lower(), state), SECONDS_METRIC: duration}
