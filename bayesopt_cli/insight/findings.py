"""What is found out about a search, as plain data. Values are in the metric's own units."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Literal, NamedTuple

from bayesopt_cli.core.space import Point
from bayesopt_cli.core.trial import Trial


class Estimate(NamedTuple):
    """A median and a 95% interval."""

    median: float
    low: float
    high: float


class Prediction(NamedTuple):
    """Each mapping is by objective."""

    point: Point
    estimates: Mapping[str, Estimate]
    ei: Mapping[str, float]
    feasible: float | None  # the probability of meeting the constraints on metrics, if there are any
    samples: Mapping[str, Sequence[float]]


class Pick(NamedTuple):
    """A trial, and what the model makes of each objective there."""

    trial: Trial
    estimates: Mapping[str, Estimate]


class LeftOut(NamedTuple):
    """A trial's reading, and what the other trials predict for it."""

    id: int
    observed: float
    estimate: Estimate


class Accuracy(NamedTuple):
    r2: float  # on the model's warped scale, where a few terrible results do not decide it
    error: float  # the median absolute one
    covered: float  # the share of readings inside their interval
    trials: Sequence[LeftOut]


class Share(NamedTuple):
    """A parameter's importance, and a 90% interval in whole percents."""

    estimate: float
    low: float
    high: float


class Description(NamedTuple):
    """Of one objective's model."""

    importance: Mapping[str, Share]  # largest first; the estimates add up to 1
    is_undecided: bool  # there are too few trials to tell which parameters matter
    length_scales: Mapping[str, float]  # in the units of the config's `length_scale`
    signal_variance: float | None  # only a plain model has one in the metric's units
    noise: float  # the standard deviation of a reading among the best
    accuracy: Accuracy
    failures: int  # that count as the worst result


Kind = Literal[
    "too_few_trials",
    "all_failed",
    "all_equal",
    "poor_fit",
    "on_bound",
    "no_effect",
    "noisy",
    "failing_region",
    "little_left",
    "screening",
    "earlier_search",
]


class Advice(NamedTuple):
    kind: Kind
    text: str
    parameters: Sequence[str] = ()


class Explanation(NamedTuple):
    results: int
    descriptions: Mapping[str, Description]  # by objective; only those that can be described yet
    advice: Sequence[Advice]

    @property
    def importance(self) -> dict[str, Share]:
        """The mean over the objectives, largest first."""
        each = [description.importance for description in self.descriptions.values()]
        means = {
            name: Share(*map(fmean, zip(*(shares[name] for shares in each), strict=True)))
            for name in (each[0] if each else ())
        }
        return dict(sorted(means.items(), key=lambda item: -item[1].estimate))


class Slice(NamedTuple):
    """The model along one parameter, with the others as in one trial. The first five go value by value."""

    values: Sequence[str]
    estimates: Sequence[Estimate]
    ei: Sequence[float]
    allowed: Sequence[bool]  # by the constraints on parameters
    draws: Sequence[Sequence[float]]  # a few of them
    parameter: str
    through: int  # the trial's id
    nearness: Mapping[int, float]  # by id, for the results that have this parameter: 1 on the slice, 0 far from it


class Surface(NamedTuple):
    """The median over two parameters, with the others as in the best trial."""

    parameters: tuple[str, str]
    xs: Sequence[str]
    ys: Sequence[str]
    medians: Sequence[Sequence[float | None]]  # a row for each y; None where a constraint forbids the point
    through: int


class Landscape(NamedTuple):
    """The pictures of one objective."""

    slices: Sequence[Slice]
    surface: Surface | None
