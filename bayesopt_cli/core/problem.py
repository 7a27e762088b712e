"""What is searched for, and how. The defaults of these keys are here."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

from bayesopt_cli.core.constraint import Constraint
from bayesopt_cli.core.earlier import Source
from bayesopt_cli.core.goal import Goal
from bayesopt_cli.core.quantities import Quantity
from bayesopt_cli.core.space import Choice, Data, Point, Space
from bayesopt_cli.core.trial import SECONDS_METRIC, Status, Trial

DEFAULT_TRIALS = 50


class ModelOptions(NamedTuple):
    kernel: Literal["matern52", "matern32", "rbf"] = "matern52"
    fit: Literal["map", "mcmc"] = "map"
    length_scale: Mapping[str, float] | None = None  # by parameter, in its own units; the others are fitted
    signal_variance: float | None = None  # in the metric's own units, squared
    noise_variance: float | None = None
    plain: bool = False


class AcquisitionOptions(NamedTuple):
    """None leaves the choice to the search."""

    per_second: bool = False
    initial_trials: int | None = None
    multistarts: int | None = None
    iterations: int | None = None


@dataclass(frozen=True, kw_only=True)
class Problem:
    name: str = "config"  # what messages call it
    space: Space
    goals: tuple[Goal, ...]
    metrics: tuple[str, ...]  # all that are recorded, the objectives first; never trial.seconds
    parameter_constraints: tuple[Constraint, ...] = ()
    metric_constraints: tuple[Constraint, ...] = ()  # those that name at least one metric
    start: tuple[Point, ...] = ()  # whole points; the defaults come first if any parameter has one
    sources: Callable[[], Sequence[Source]] = field(default=tuple, compare=False)  # gives those of `learn_from`
    instances: Mapping[str, Data] = field(default_factory=dict)  # by spelling
    combine: Literal["mean", "geomean", "median", "worst"] = "mean"

    trials: int | None = None  # as written down; see `budget`
    target: Quantity | None = None
    patience: int | None = None
    max_failures: int = 10

    seed: int = 0
    early_stop: bool = False
    auto_repeats: bool | None = None  # None: in `run`, but not for trials that are asked for
    resumes: bool = False  # a promoted setting goes on from its checkpoint
    method: Literal["bayes", "random", "grid"] = "bayes"
    model: ModelOptions = field(default_factory=ModelOptions)
    acquisition: AcquisitionOptions = field(default_factory=AcquisitionOptions)

    @property
    def budget(self) -> int:
        return DEFAULT_TRIALS if self.trials is None else self.trials

    @property
    def has_budget(self) -> bool:
        """Trials that are only asked for have none, unless it is written down."""
        return self.trials is not None

    @cached_property
    def objectives(self) -> tuple[str, ...]:
        """The names of the goals' metrics."""
        return tuple(goal.name for goal in self.goals)

    @cached_property
    def measures(self) -> tuple[str, ...]:
        """Every metric that has a column, with trial.seconds last."""
        return (*self.metrics, SECONDS_METRIC)

    @cached_property
    def needed_metrics(self) -> tuple[str, ...]:
        """Those without which a trial cannot be judged: the objectives, then what the constraints name."""
        constrained = {name for constraint in self.metric_constraints for name in constraint.names}
        return tuple(dict.fromkeys([*self.objectives, *(name for name in self.measures if name in constrained)]))

    @property
    def runs_per_trial(self) -> int:
        """How many rows a whole trial takes."""
        return len(self.instances) or 1

    @property
    def can_repeat(self) -> bool:
        """Whether there is a model to tell noise, and one leader to make sure of."""
        return self.method == "bayes" and len(self.goals) == 1 and not self.instances

    @property
    def has_levels(self) -> bool:
        return self.early_stop or self.space.fidelity is not None

    @cached_property
    def top(self) -> Point:
        """The fidelity at its highest; empty if there is none."""
        return {self.space.fidelity: self.space.parameters[self.space.fidelity].highest} if self.space.fidelity else {}

    @cached_property
    def whole(self) -> "Problem":
        """The problem of whole trials alone, in which the fidelity is a constant."""
        if not self.space.fidelity:
            return self
        parameter = self.space.parameters[self.space.fidelity]
        constant = Choice(name=self.space.fidelity, options={parameter.highest: parameter.data(parameter.highest)})
        return replace(self, space=Space({**self.space.parameters, self.space.fidelity: constant}))

    def reported_metrics(self, trial: Trial) -> dict[str, float]:
        """A trial's metrics, with its time where that is an objective."""
        is_timed = SECONDS_METRIC in self.objectives and trial.status == Status.OK
        return {**trial.metrics, **({SECONDS_METRIC: trial.seconds} if is_timed and trial.seconds is not None else {})}

    def violated(self, point: Point) -> Iterator[Constraint]:
        """The constraints on parameters that a point breaks."""
        numbers = self.space.numbers(point) if self.parameter_constraints else {}
        return (constraint for constraint in self.parameter_constraints if not constraint.holds(numbers))

    def operands(self, constraint: Constraint, trial: Trial) -> dict[str, float] | None:
        """What a constraint's names stand for in a trial; None if it lacks one of the metrics."""
        values = self.space.numbers(trial.point, constraint.names)
        for name in constraint.names - values.keys():
            if (value := trial.value(name)) is None:
                return None
            values[name] = value
        return values

    def covers(self, point: Point) -> bool:
        """Whether a result at this point counts. One between two steps does: it is what was really run."""
        active = (self.space.parameters[name] for name in self.space.active_names(point))
        is_inside = all(parameter.name in point and parameter.covers(point[parameter.name]) for parameter in active)
        return is_inside and not any(self.violated(point))

    def allows(self, point: Point) -> bool:
        """Whether a point lies in the space and meets the constraints on parameters."""
        return self.space.contains(point) and not any(self.violated(point))
