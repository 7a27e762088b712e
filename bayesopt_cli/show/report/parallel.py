"""Parallel coordinates, as plain lines: plotly's own kind needs WebGL, and has no place for an inactive parameter."""

from collections.abc import Sequence

from bayesopt_cli.core.figures import figure
from bayesopt_cli.core.space import Parameter
from bayesopt_cli.core.trial import Trial
from bayesopt_cli.show.report.plots import GREEN, LONGEST_TICK, SHADES, Gauge, Json, Scale, about, label, plot

MOST_AXES = 10
MOST_LINES = 240
MOST_LABELS = 8
INACTIVE = -0.12

# Each grade's legend, the share of the trials up to which it reaches, and its line.
GRADES = [
    ("the rest", 1.0, {"color": "rgba(137,147,164,0.3)", "width": 1}),
    ("best third", 1 / 3, {"color": SHADES[2], "width": 1}),
    ("best tenth", 0.1, {"color": SHADES[0], "width": 1.3}),
]


def parallel_coordinates(
    parameters: Sequence[Parameter], gauges: Sequence[Gauge], ranked: Sequence[Trial], best: int
) -> Json:
    """`ranked` is best first, and its first `best` trials are the answer. `parameters` are most important first."""
    scales = [Scale(parameter) for parameter in parameters[:MOST_AXES]]
    names = [scale.parameter.name for scale in scales] + [gauge.goal.name for gauge in gauges]
    ticks = [*map(_parameter_ticks, scales), *map(_objective_ticks, gauges)]

    def heights(trial: Trial) -> list[float]:
        shares = (scale.share(trial.point.get(scale.parameter.name)) for scale in scales)
        results = (gauge.share(trial.value(gauge.goal.name) or 0) for gauge in gauges)
        return [INACTIVE if share is None else round(share, 4) for share in (*shares, *results)]

    def lines(legend: str, trials: Sequence[Trial], line: Json) -> Json:
        return {
            "x": [x for _ in trials for x in (*range(len(names)), None)],
            "y": [y for trial in trials for y in (*heights(trial), None)],
            "text": [text for trial in trials for text in (*(about(trial, name) for name in names), None)],
            "hoverinfo": "text",
            "mode": "lines",
            "line": line,
            "name": legend,
        }

    traces = []
    for (legend, reach, line), start in zip(GRADES, [*(reach for _, reach, _ in GRADES[1:]), 0], strict=True):
        grade = ranked[max(round(start * len(ranked)), best) : round(reach * len(ranked))]
        traces.append(lines(legend, _thinned(grade), line))
    answer = {"color": GREEN, "width": 3 if best == 1 else 1.5}
    traces.append(lines("best" if len(gauges) == 1 else "Pareto set", _thinned(ranked[:best]), answer))
    for column, scale in enumerate(scales):
        ticks[column] += [(INACTIVE, "inactive")] * bool(scale.parameter.when)
    tag = {"showarrow": False, "bgcolor": "rgba(255,255,255,0.85)", "font": {"size": 11}, "borderpad": 1}
    across = {"tickvals": list(range(len(names))), "ticktext": [label(name, LONGEST_TICK) for name in names]}
    return plot(
        traces,
        380,
        xaxis=across | {"range": [-0.4, len(names) - 0.6], "gridcolor": "#c5ccd8", "fixedrange": True},
        yaxis={"visible": False, "fixedrange": True, "range": [INACTIVE - 0.08, 1.08]},
        annotations=[
            tag | {"x": x, "y": y, "text": text, "yshift": 11 if y > 0 else -11}
            for x, some in enumerate(ticks)
            for y, text in some
        ],
        legend={"x": 0, "xanchor": "left"},
        meta={"stride": len(names) + 1},  # for page.js, to light up the line under the pointer
    )


def _thinned(trials: Sequence[Trial]) -> Sequence[Trial]:
    return trials[:: 1 + len(trials) * len(GRADES) // MOST_LINES]


def _parameter_ticks(scale: Scale) -> list[tuple[float, str]]:
    if not scale.choices:
        return [(height, figure(end)) for height, end in enumerate(scale.ends)]
    values = scale.choices if len(scale.choices) <= MOST_LABELS else (scale.choices[0], scale.choices[-1])
    return [(scale.share(value) or 0, label(value, LONGEST_TICK)) for value in values]


def _objective_ticks(gauge: Gauge) -> list[tuple[float, str]]:
    return [(gauge.share(value), f"{value:.4g}") for value in {gauge.best, gauge.worst}]
