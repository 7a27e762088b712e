"""A validated config. The defaults of every key are here."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from bayesopt_cli.constraint import Constraint
from bayesopt_cli.quantities import Quantity
from bayesopt_cli.space import Point, Space

Command = str | tuple[str, ...]  # text runs in sh; a tuple runs directly

DEFAULT_TRIALS = 50


class Objective(NamedTuple):
    name: str
    sign: Literal[1, -1]  # 1 to minimize, -1 to maximize: sign * value is always minimized


class MetricRule(NamedTuple):
    pattern: str | None = None
    file: str | None = None  # may hold placeholders
    take: Literal["last", "min", "max", "mean"] = "last"


class ModelSettings(NamedTuple):
    kernel: Literal["matern52", "matern32", "rbf"] = "matern52"
    fit: Literal["map", "mcmc"] = "map"
    length_scale: Mapping[str, float] | None = None  # by parameter, in its own units; the others are fitted
    signal_variance: float | None = None  # in the metric's own units, squared
    noise_variance: float | None = None
    plain: bool = False


class AcquisitionSettings(NamedTuple):
    """None leaves the choice to the search."""

    per_second: bool = False
    initial_trials: int | None = None
    multistarts: int | None = None
    iterations: int | None = None


@dataclass(frozen=True, kw_only=True)
class Config:
    path: Path  # absolute; commands run in its folder
    dir: Path  # the output folder, absolute
    space: Space
    objectives: tuple[Objective, ...]
    command: Command | None = None
    setup: Command | None = None
    teardown: Command | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    templates: Mapping[str, str] = field(default_factory=dict)  # a file's name in the trial's folder: its text
    metrics: Mapping[str, MetricRule] = field(default_factory=dict)  # objectives first; never trial.seconds
    parameter_constraints: tuple[Constraint, ...] = ()
    metric_constraints: tuple[Constraint, ...] = ()  # those that name at least one metric
    start: tuple[Point, ...] = ()  # whole points; the defaults come first if any parameter has one
    trials: int | None = None  # as written down; see `budget`
    seed: int = 0
    trial_timeout: float | None = None
    max_time: float | None = None
    target: Quantity | None = None
    patience: int | None = None
    max_failures: int = 10
    retries: int = 0
    repeats: int = 1
    workers: int | None = None  # None: one for each GPU or cluster slot, else 1
    gpus: tuple[str, ...] = ()
    scheduler: str | None = None  # an address, or a scheduler file's absolute path
    early_stop: bool = False
    method: Literal["bayes", "random", "grid"] = "bayes"
    model: ModelSettings = field(default_factory=ModelSettings)
    acquisition: AcquisitionSettings = field(default_factory=AcquisitionSettings)

    @property
    def budget(self) -> int:
        return DEFAULT_TRIALS if self.trials is None else self.trials

    def trial_dir(self, trial_id: int) -> Path:
        return self.dir / "trials" / str(trial_id)

    def allows(self, point: Point) -> bool:
        """Whether a point lies in the space and meets the constraints on parameters."""
        return self.space.contains(point) and all(
            constraint.holds(self.space.numbers(point)) for constraint in self.parameter_constraints
        )
