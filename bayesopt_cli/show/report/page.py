"""What goes on the page."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from importlib.resources import files
from itertools import combinations
from typing import Any

import jinja2

from bayesopt_cli import __version__
from bayesopt_cli.config.config import Config
from bayesopt_cli.core import ranking
from bayesopt_cli.core.figures import duration, reading
from bayesopt_cli.core.setting import Settings
from bayesopt_cli.core.trial import FINISHED, Status, Trial
from bayesopt_cli.core.versions import standing
from bayesopt_cli.insight.findings import Description, Explanation, Landscape
from bayesopt_cli.show.checkpoints import checkpoint_lines
from bayesopt_cli.show.explanation_text import interval, length_scale, model_facts, percent
from bayesopt_cli.show.gain import Gains
from bayesopt_cli.show.report import history_plots, model_plots
from bayesopt_cli.show.report.parallel import MOST_AXES, parallel_coordinates
from bayesopt_cli.show.report.plots import Gauge, Json, Scale
from bayesopt_cli.show.report.rows import trial_rows
from bayesopt_cli.show.report.schedule import schedule
from bayesopt_cli.show.space_table import goal
from bayesopt_cli.show.summary import basis, command_lines
from bayesopt_cli.show.trial_table import metric_names, tally

Page = dict[str, Any]  # the template's variables

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, "template"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def render(page: Page, live: bool) -> str:
    plotly = files("plotly").joinpath("package_data", "plotly.min.js").read_text(encoding="utf-8")
    return _TEMPLATES.get_template("page.html").render(page, live=live, plotly=plotly)


def page(config: Config, trials: Sequence[Trial], explanation: Explanation, views: Mapping[str, Landscape]) -> Page:
    kept = [trial for trial in standing(trials) if trial.status != Status.REMOVED]
    ranked, best, spans = ranking.ranked(config, kept), ranking.best(config, kept), schedule(kept)
    settings = Settings(config, kept)
    eligible, gains = {run.id for trial in ranked for run in (trial, *trial.members)}, Gains(settings)
    if config.instances:  # runs on different instances cannot be compared, so the plots show settings
        plotted = [setting.summary for setting in settings.by_last_result().values() if setting.summary]
    else:
        plotted = kept
    gauges = [Gauge.of(each, history_plots.readings(plotted, each)) for each in config.goals]
    statuses = {trial.status for trial in kept}
    order = explanation.importance or dict.fromkeys(parameter.name for parameter in config.space.searched)
    headings, rows = trial_rows(config, trials)
    return {
        "name": config.name,
        "goal": goal(config),
        "limits": [constraint.text for constraint in config.metric_constraints],
        "screens": config.has_levels,
        "counts": tally(config, kept),
        "elapsed": duration(max(span.end for span in spans)) if spans else "",
        "written": f"bayesopt {__version__}, {datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
        "answers": [_answer(config, trial, gains) | {"best_in": names} for trial, names in _champions(config, best)],
        "best": {trial.id for trial in best},
        "advice": [advice.text for advice in explanation.advice],
        "progress": [
            {
                "objective": gauge.goal.name,
                "by_trial": history_plots.by_trial(settings, gauge, kept, eligible),
                "by_time": history_plots.by_time(settings, gauge, spans, eligible) if spans else None,
            }
            for gauge in (gauges if statuses & FINISHED else ())
        ],
        "fronts": [
            history_plots.pareto_front(config, *pair, plotted, eligible, best, joined=len(gauges) == 2)
            for pair in combinations(gauges if Status.OK in statuses else (), 2)
        ],
        "models": [
            _model(config, [*kept, *plotted], gauge, explanation.descriptions[name], views[name])
            for gauge in gauges
            if (name := gauge.goal.name) in views
        ],
        "parallel": parallel_coordinates([config.space.parameters[name] for name in order], gauges, ranked, len(best))
        if len(ranked) > 1 and order
        else None,
        "parallel_axes": min(len(order), MOST_AXES),
        "searched": len(order),
        "timeline": history_plots.timeline(spans) if spans else None,
        "headings": headings,
        "rows": list(zip(trials, rows, strict=True)),
    }


def _champions(config: Config, best: Sequence[Trial]) -> list[tuple[Trial, list[str]]]:
    """The best trial, or the ends of a Pareto set, each with the objectives in which it is best."""
    champions: dict[int, tuple[Trial, list[str]]] = {}
    for each in config.goals if best else ():
        trial = min(best, key=lambda trial: each.cost_of(trial) or 0)
        champions.setdefault(trial.id, (trial, []))[1].append(each.name)
    return list(champions.values())


def _answer(config: Config, trial: Trial, comparison: Gains) -> Json:
    gains, defaults = {goal.name: comparison.over_defaults(goal, trial) for goal in config.goals}, comparison.defaults
    return {
        "id": trial.id,
        "basis": basis(config, trial),
        "level": comparison.level_line(trial),
        "objectives": [
            (
                name,
                reading(trial, name),
                verdict,
                reading(defaults, name) if defaults and defaults.id != trial.id else "",
            )
            for name, verdict in gains.items()
        ],
        "metrics": [
            (name, text) for name in metric_names(config) if name not in gains and (text := reading(trial, name))
        ],
        "parameters": list(trial.point.items()),
        "command": "\n".join(command_lines(config, trial)),
        "checkpoint": "".join(checkpoint_lines(config, trial)),
    }


def _model(config: Config, trials: Sequence[Trial], gauge: Gauge, description: Description, view: Landscape) -> Json:
    parameters, by_id = config.space.parameters, {trial.id: trial for trial in trials}
    shares = description.importance
    along = model_plots.slice_gauge(gauge, view.slices)
    return {
        "objective": gauge.goal.name,
        "importance": [
            (
                name,
                share,
                percent(share.estimate),
                interval(share),
                length_scale(parameters[name], description.length_scales[name]),
            )
            for name, share in shares.items()
        ],
        "is_undecided": description.is_undecided,
        "facts": model_facts(config, description),
        "slices": [
            {
                "parameter": cut.parameter,
                "share": percent(shares[cut.parameter].estimate),
                "through": cut.through,
                "shown": len(cut.values),
                "of": len(Scale(parameters[cut.parameter]).choices),
                "plot": model_plots.slice_plot(parameters[cut.parameter], cut, along, by_id),
            }
            for cut in view.slices
        ],
        "surface": view.surface and model_plots.surface_plot(config.space, view.surface, gauge, by_id),
        "accuracy": model_plots.accuracy_plot(description.accuracy, gauge),
    }
