"""The objective as a trial prints it. Finished trials keep their curves in their folders."""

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
from bayesopt_cli.core.values import Reading, Unreadable
from bayesopt_cli.execute.early_stop import LEADERS, bar_from, stopping_step
from bayesopt_cli.readings.logs import Block, clean
from bayesopt_cli.readings.text import sightings

CURVE_FILE = "curve.json"
MOST_STEPS = 100_000


class Steps(NamedTuple):
    """Steps are counted on one stream, since a progress bar on the other may repeat the name at its own pace."""

    stream: str = "stdout"
    values: Sequence[float] = ()


class Recorder:
    """Collects a running trial's curve, and holds it against the bar."""

    def __init__(self, config: Config, bar: Steps) -> None:
        self._goal, self.name = config.goals[0], config.objectives[0]
        self._pattern = config.rules[self.name].pattern
        self._bar = bar
        self._readings: dict[str, list[Reading]] = {"stdout": [], "stderr": []}
        self.behind: tuple[int, Reading] | None = None  # the step at which it fell behind, and its reading there

    def feed(self, stream: str, output: bytes) -> None:
        readings = self._readings[stream]
        if len(readings) >= MOST_STEPS or self.behind:
            return
        text = clean(output)
        for sighting in sightings(self.name, self._pattern, Block(text, 0, len(text))):
            with suppress(Unreadable):
                readings.append(sighting.reading())
        if stream == self._bar.stream:
            curve = (_cost(reading.value, self._goal) for reading in readings)
            if step := stopping_step(curve, self._bar.values):
                self.behind = step, readings[step - 1]

    def save(self, folder: Path) -> None:
        stream = "stdout" if len(self._readings["stdout"]) > 1 else "stderr"
        values = [None if math.isnan(reading.value) else reading.value for reading in self._readings[stream]]
        (folder / CURVE_FILE).write_text(json.dumps({"metric": self.name, "stream": stream, "values": values}))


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
