"""Every trial, as a row of a table that the page can sort."""

from collections.abc import Sequence
from typing import NamedTuple

from bayesopt_cli.core.figures import duration
from bayesopt_cli.core.problem import Problem
from bayesopt_cli.core.space import Choice, Parameter
from bayesopt_cli.core.trial import Trial
from bayesopt_cli.show.trial_table import metric_cell, metric_names, outcome

Cell = tuple[str, float | None]  # its text, and the number that it sorts by if the text will not do


class Heading(NamedTuple):
    name: str
    is_numeric: bool


def trial_rows(problem: Problem, trials: Sequence[Trial]) -> tuple[list[Heading], list[tuple[Cell, ...]]]:
    def metric(name: str) -> list[Cell]:
        return [(text := metric_cell(t, name), t.value(name) if text else None) for t in trials]

    def parameter(of: Parameter) -> list[Cell]:
        ranks = {value: rank for rank, value in enumerate(of.values)} if isinstance(of, Choice) and of.ordered else {}
        return [(value := trial.point.get(of.name, ""), ranks.get(value)) for trial in trials]

    columns: list[tuple[Heading, list[Cell]]] = [
        (Heading("trial", True), [(str(trial.id), None) for trial in trials]),
        (Heading("status", False), [(outcome(problem, trial), None) for trial in trials]),
        *((Heading(name, True), metric(name)) for name in metric_names(problem)),
        *((Heading(p.name, not isinstance(p, Choice)), parameter(p)) for p in problem.space.parameters.values()),
        (Heading("instance", False), [(trial.instance or "", None) for trial in trials]),
        (Heading("from", True), [(str(trial.first or ""), None) for trial in trials]),
        (Heading("time", True), [("" if t.seconds is None else duration(t.seconds), t.seconds) for t in trials]),
        (Heading("note", False), [(trial.note, None) for trial in trials]),
    ]
    filled = [(heading, cells) for heading, cells in columns if any(text for text, _ in cells)]
    return [heading for heading, _ in filled], list(zip(*(cells for _, cells in filled), strict=True))
