"""What the figures share: colours, safe labels, and axes for parameters and objectives."""

import html
import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from bayesopt_cli.core.figures import reading
from bayesopt_cli.core.goal import Goal
from bayesopt_cli.core.space import Choice, Parameter, Range
from bayesopt_cli.core.trial import Status, Trial
from bayesopt_cli.show.terminal import printable
from bayesopt_cli.show.trial_table import shortened

Json = dict[str, Any]

INK, GREY, LINE = "#1c2430", "#8993a4", "#e4e8ee"
BLUE, BAND, GREEN, RED, AMBER = "#2f62d9", "rgba(47,98,217,0.14)", "#0b9467", "#d64545", "#dd8a0c"
SHADES = ["#10307f", "#2f62d9", "#6f9beb", "#b3cbf4", "#edf2fb"]  # from good to poor

LONGEST_TICK = 16
LONGEST_TITLE = 40
MOST_TICKS = 16
MOST_DECADES = 30
LOG_RATIO = 4  # from the best value to a poor one, beyond which an objective's axis is logarithmic


def label(text: str, longest: int = LONGEST_TITLE) -> str:
    """plotly reads tags and entities in every label."""
    return html.escape(shortened(printable(text), longest), quote=False)


def title(text: str) -> Json:
    return {"text": label(text), "standoff": 8}


def plot(traces: Iterable[Json], height: int = 320, **layout: Any) -> Json:
    """Traces without a point are left out, so that the legend names only what is there."""
    return {"data": [trace for trace in traces if len(trace["x"])], "layout": {"height": height, **layout}}


def dots(xs: Sequence[Any], ys: Sequence[Any], texts: Sequence[str], name: str = "", **marker: Any) -> Json:
    """`texts` are shown on hover, and must be labels already."""
    trace = {"x": xs, "y": ys, "text": texts, "hoverinfo": "text", "mode": "markers", "marker": {"size": 6} | marker}
    return trace | {"name": name, "showlegend": bool(name)}


def star(xs: Sequence[Any], ys: Sequence[Any], texts: Sequence[str]) -> Json:
    outline = {"color": "white", "width": 1}
    return dots(xs, ys, texts, symbol="star", size=15, color=GREEN, line=outline) | {"cliponaxis": False}


def curve(xs: Sequence[Any], ys: Sequence[Any], name: str = "", **line: Any) -> Json:
    return {
        "x": xs,
        "y": ys,
        "mode": "lines",
        "hoverinfo": "skip",
        "line": line,
        "name": name,
        "showlegend": bool(name),
    }


def about(trial: Trial, *names: str) -> str:
    """A trial's hover text, with the parameters and metrics that are named."""
    values = ((name, trial.point.get(name) or reading(trial, name)) for name in names)
    status = "" if trial.status == Status.OK else f" {trial.status}"
    return "<br>".join([f"trial {trial.id}{status}", *(f"{label(n)} {label(v)}" for n, v in values if v)])


class Scale:
    """A parameter's axis. A choice's values stand at 0, 1, 2 and so on, since plotly would guess at their text."""

    def __init__(self, parameter: Parameter, values: Sequence[str] = ()) -> None:
        """`values` are those to show of an unordered choice; by default, all."""
        self.parameter = parameter
        self.is_log = isinstance(parameter, Range) and parameter.log
        choices = () if not isinstance(parameter, Choice) else parameter.values
        self.choices = values if values and isinstance(parameter, Choice) and not parameter.ordered else choices
        self._places = {value: place for place, value in enumerate(self.choices)}

    def place(self, value: str | None) -> float | None:
        if value is None:
            return None
        if self.choices:
            return self._places.get(value)
        return None if self.is_log and float(value) <= 0 else float(value)

    def share(self, value: str | None) -> float | None:
        """From 0 at one end of the range to 1 at the other."""
        place = self.place(value)
        return None if place is None else _share(place, *self.ends, self.is_log)

    @property
    def ends(self) -> tuple[float, float]:
        parameter = self.parameter
        return (parameter.low, parameter.high) if isinstance(parameter, Range) else (0, len(self.choices) - 1)

    def axis(self, margin: float = 0.0) -> Json:
        """`margin` is a share of the range, on each side."""
        axis: Json = {"range": _padded(*self.ends, margin, margin, self.is_log)}
        size = self.parameter.size or math.inf
        if self.choices:
            places = range(0, len(self.choices), 1 if len(self.choices) <= MOST_TICKS else len(self.choices) // 5)
            return axis | {"tickvals": list(places), "ticktext": [label(self.choices[p], LONGEST_TICK) for p in places]}
        if size <= MOST_TICKS // 2:
            axis["tickvals"] = [float(self.parameter.level(index)) for index in range(int(size))]
        return axis | (_log_axis(*self.ends) if self.is_log else {})


class Gauge(NamedTuple):
    """An objective's axis. It leaves out the few terrible results that would flatten all the others."""

    goal: Goal
    best: float
    worst: float
    is_log: bool

    @classmethod
    def of(cls, goal: Goal, values: Iterable[float]) -> "Gauge":
        costs = sorted(goal.cost(value) for value in values) or [0.0]
        best, poor, worst = costs[0], costs[-1 - len(costs) // 10], costs[-1]
        is_log = goal.minimizes and 0 < LOG_RATIO * best < poor
        if is_log:
            worst = min(worst, 100 * poor, best * 10.0**MOST_DECADES)
        elif poor > best and len(costs) >= 10:
            worst = min(worst, best + 3 * (poor - best))
        return cls(goal, goal.value(best), goal.value(worst), is_log)

    def including(self, values: Iterable[float]) -> "Gauge":
        return self._replace(worst=max([self.worst, *values], key=self.goal.cost))

    def clip(self, value: float) -> float:
        return min(value, self.worst, key=self.goal.cost)

    def share(self, value: float) -> float:
        """From 0 at the lower end to 1 at the upper one, and no farther."""
        low, high = sorted((self.best, self.worst))
        return _share(min(max(value, low), high), low, high, self.is_log) if low < high else 0.5

    def at(self, share: float) -> float:
        """The inverse of `share`."""
        low, high = sorted((self.best, self.worst))
        return float(low * (high / low) ** share) if self.is_log else low + share * (high - low)

    def drawable(self, value: float) -> float:
        """Kept near the axis: a logarithmic one has no place below zero, and a browser draws no line to 1e30."""
        return min(max(value, self.at(-3)), self.at(4))

    def symbols(self, values: Iterable[float]) -> list[str]:
        """An arrow for each value that `clip` moves to the edge."""
        arrow = "triangle-up" if self.goal.minimizes else "triangle-down"
        return ["circle" if self.clip(value) == value else arrow for value in values]

    def axis(self, room: float = 0.05) -> Json:
        """`room` beyond the best value, as a share of the range."""
        margins = (room, 0.05) if self.goal.minimizes else (0.05, room)
        low, high = sorted((self.best, self.worst))
        axis = {"title": title(self.goal.name), "range": _padded(low, high, *margins, self.is_log)}
        return axis | (_log_axis(low, high) if self.is_log else {})


def _share(value: float, low: float, high: float, is_log: bool) -> float:
    return math.log(value / low) / math.log(high / low) if is_log else (value - low) / (high - low)


def _padded(low: float, high: float, below: float, above: float, is_log: bool) -> list[float]:
    """plotly takes the range of a logarithmic axis in exponents."""
    if is_log:
        low, high = math.log10(low), math.log10(high)
    span = high - low or abs(low) or 1.0
    return [low - below * span, high + above * span]


def _log_axis(low: float, high: float) -> Json:
    """With ticks of our own, since plotly mixes 1e-3 with 0.01, and large labels with small ones."""
    decades = math.log10(high) - math.log10(low)
    exponents = range(math.floor(math.log10(low)) - 1, math.ceil(math.log10(high)) + 1, math.ceil(decades / 6) or 1)
    ticks = [digit * 10.0**exponent for exponent in exponents for digit in ((1,) if decades > 2.2 else (1, 2, 5))]
    return {"type": "log"} | ({"tickvals": ticks, "ticktext": [f"{t:g}" for t in ticks]} if decades > 0.7 else {})
