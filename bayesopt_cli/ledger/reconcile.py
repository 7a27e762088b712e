"""A row of the ledger beside today's config: new parameters, wiped values, another objective."""

from collections.abc import Sequence
from pathlib import Path

from bayesopt_cli.core.errors import InputError, did_you_mean
from bayesopt_cli.core.problem import Problem
from bayesopt_cli.core.space import Choice, Parameter, Point, Range
from bayesopt_cli.core.trial import Status, Trial
from bayesopt_cli.ledger.backup import Journal, Version
from bayesopt_cli.ledger.cells import BadCell, unescape
from bayesopt_cli.ledger.changes import offered
from bayesopt_cli.ledger.csv_file import quoted
from bayesopt_cli.ledger.layout import STATUS, Cells, Layout

_WITH_RESULTS = (Status.OK, Status.STOPPED)


class Reconciler:
    def __init__(self, problem: Problem, path: Path, titles: Sequence[str], layout: Layout, journal: Journal) -> None:
        self._problem, self._path, self._titles, self._layout, self._journal = problem, path, titles, layout, journal
        self.filled: Point = {}  # the defaults that were given to rows from before their parameter
        self.doubts: dict[str, None] = {}  # messages, each once

    def complete(self, trial: Trial, cells: Cells) -> Trial:
        """Raises BadCell for a value that was wiped or mistyped, and InputError if the row is of another search."""
        versions = self._journal.versions.get(trial.id, [])
        before = versions[-1].cells if versions else {}
        space, has_result = self._problem.space, trial.status in _WITH_RESULTS
        if has_result and not any(name in cells for name in space.parameters):
            raise self._refusal("shares no parameter with the config")
        point = trial.point | {name: unescape(cells[name]) for name in self._layout.dropped if cells.get(name)}
        active: Point = {}
        for parameter in space.parents_first:
            name = parameter.name
            if name in point:
                point[name] = self._checked(parameter, point[name], cells[name], before)
            if not parameter.is_active(active):
                continue
            if name not in point and (default := self._unwritten(parameter, trial, cells, versions)) is not None:
                point[name] = self.filled[name] = default
            if name in point:
                active[name] = point[name]
        for name in self._problem.objectives if has_result else ():
            if name not in self._titles:
                others = self._layout.dropped + self._layout.extras
                raise self._refusal(f"has no column for the objective '{name}'", did_you_mean(name, others))
            had_another_goal = before.get(STATUS) == Status.OK and not before.get(name) if before else trial.metrics
            if trial.status == Status.OK and trial.value(name) is None and not had_another_goal:
                raise BadCell(name, "", "cannot be so in a trial that is ok: it needs a value, or another status")
        return trial._replace(point=point)

    def _checked(self, parameter: Parameter, value: str, cell: str, before: Cells) -> str:
        """A value of another kind than today's is a slip, or ran under an earlier config. Only the backup can tell."""
        if cell == before.get(parameter.name):
            offers = (config["parameters"].get(parameter.name) for config in self._journal.configs)
            was_its_own = any(isinstance(values, list) and {unescape(cell), value} <= {*values} for values in offers)
            return unescape(cell) if was_its_own else value  # 3.1 was a choice beside 3.10
        is_fraction = isinstance(parameter, Range) and parameter.integer and not float(value).is_integer()
        if is_fraction or (isinstance(parameter, Choice) and not parameter.contains(value)):
            fault = BadCell(parameter.name, cell, f"is not in the config's {offered(parameter)}")
            if before:
                raise fault
            self.doubts[f"{self._path.name}: {fault} It cannot be best."] = None
        return value

    def _unwritten(self, parameter: Parameter, trial: Trial, cells: Cells, versions: Sequence[Version]) -> str | None:
        """The value of an active parameter that a row lacks: its default, if the row was written without it."""
        name = parameter.name
        default = parameter.level(0) if parameter.default is None and parameter.size == 1 else parameter.default
        if name not in cells and default is None and trial.status in _WITH_RESULTS:
            raise InputError(
                f"{self._problem.name}: the parameter '{name}' is new, so it needs a `default`: the value that"
                f" the trials in {self._path} ran with.{did_you_mean(name, self._layout.dropped)}"
            )
        if name in cells and versions and (was := versions[-1].cells.get(name)):
            raise BadCell(name, "", f"means inactive, but the trial has the value {quoted(was)}")
        if name in cells and not versions and trial.status == Status.OK and not parameter.when:
            raise BadCell(name, "", "means inactive, but it has no `when`: a trial that is ok needs its value")
        # A run that began before the parameter was added goes on writing rows without it.
        return default if name not in cells or any(name not in version.parameters for version in versions) else None

    def _refusal(self, fault: str, hint: str = "") -> InputError:
        return InputError(
            f"{self._path} {fault}, so it seems to belong to another search.{hint} If you renamed something, rename"
            " its column too; for a new search, choose another output folder with `dir` or --dir. Another search's"
            " rows come in with `bayesopt add --file`."
        )
