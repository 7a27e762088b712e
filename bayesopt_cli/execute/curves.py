"""The objective at each step of a trial. Finished trials keep their curves in their folders."""

import json
import math
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from bayesopt_cli.config.config import Config
from bayesopt_cli.core.goal import Goal
from bayesopt_cli.core.trial import Trial
from bayesopt_cli.core.values import Reading
from bayesopt_cli.execute.early_stop import LEADERS, bar_from, stopping_step

CURVE_FILE = "curve.json"


class Steps(NamedTuple):
    """Steps are counted on one stream, since a progress bar on the other may repeat the name at its own pace."""

    stream: str = "stdout"
    values: Sequence[float] = ()


def falls_behind(config: Config, steps: Sequence[Reading], bar: Steps) -> int | None:
    """The step at which a running trial's curve fell behind the bar."""
    return stopping_step((_cost(reading.value, config.goals[0]) for reading in steps), bar.values)


def save_curve(folder: Path, metric: str, stream: str, steps: Sequence[Reading]) -> None:
    values = [None if math.isnan(reading.value) else reading.value for reading in steps]
    (folder / CURVE_FILE).write_text(json.dumps({"metric": metric, "stream": stream, "values": values}))


def read_bar(config: Config, best_first: Sequence[Trial]) -> Steps:
    """The bar that these finished trials set. Those without a curve, such as added ones, have no say."""
    curves = (steps for trial in best_first if (steps := _load(config, trial)).values)
    leaders = list(islice(curves, LEADERS))
    if len({steps.stream for steps in leaders}) != 1:
        return Steps()
    return Steps(leaders[0].stream, bar_from([steps.values for steps in leaders]))


def _load(config: Config, trial: Trial) -> Steps:
    goal = config.goals[0]
    with suppress(OSError, ValueError, KeyError, TypeError):
        saved = json.loads((config.trial_dir(trial.id) / CURVE_FILE).read_bytes())
        if saved["metric"] == goal.name:
            return Steps(saved["stream"], [_cost(value, goal) for value in saved["values"]])
    return Steps()


def _cost(value: float | None, goal: Goal) -> float:
    return math.inf if value is None or math.isnan(value) else goal.cost(value)
