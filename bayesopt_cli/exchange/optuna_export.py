"""How Optuna's `trials_dataframe().to_csv()` names and spells things."""

import re

from bayesopt_cli.core.problem import Problem
from bayesopt_cli.core.ranking import is_feasible
from bayesopt_cli.core.trial import SECONDS_METRIC, Status, Trial
from bayesopt_cli.ledger.cells import BadCell
from bayesopt_cli.ledger.layout import STATUS, Cells

STATES = {
    "complete": Status.OK,
    "fail": Status.FAILED,
    "pruned": Status.STOPPED,
    "running": Status.RUNNING,
    "waiting": Status.QUEUED,
}

_CONSTRAINTS = re.compile(r"system_attrs_constraints(:.*)?")  # all in one list, or each by its name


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


def constraint_places(header: list[str]) -> dict[str, int]:
    return {title: index for index, title in enumerate(header) if _CONSTRAINTS.fullmatch(title)}


def judged(problem: Problem, trial: Trial, cells: Cells) -> Trial:
    """A trial with a constraint above 0 is infeasible. Unless the config's own say so too, it is kept as failed."""
    for title in filter(_CONSTRAINTS.fullmatch, cells) if is_feasible(problem, trial) else ():
        listed = re.sub(r"np\.\w+", "", cells[title])  # NumPy 2 writes np.float64(0.5)
        numbers = re.findall(r"[^\s,()\[\]]+", listed if "(" in listed or "[" in listed else listed.replace(",", "."))
        try:
            is_met = all(float(number) <= 0 for number in numbers if number != "None")
        except ValueError:
            raise BadCell(title, cells[title], "is not a list of numbers") from None
        if not is_met:
            return trial._replace(status=Status.FAILED, note=f"infeasible in Optuna: {title} is {cells[title]}")
    return trial
