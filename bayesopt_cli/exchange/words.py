"""Points and results as `name=value` words on a command line."""

import math
import re
from collections.abc import Collection, Mapping, Sequence

from bayesopt_cli.core.errors import InputError, did_you_mean
from bayesopt_cli.core.problem import Problem
from bayesopt_cli.core.quantities import Unit, format_number
from bayesopt_cli.core.space import Choice, Point
from bayesopt_cli.core.trial import FINISHED, SECONDS_METRIC, Origin, Result, Status, Trial
from bayesopt_cli.core.units import mismatch
from bayesopt_cli.ledger.cells import BadCell, Notation, escape
from bayesopt_cli.ledger.changes import listing, offered
from bayesopt_cli.ledger.csv_file import quoted
from bayesopt_cli.ledger.layout import SEM, STATUS

_PLUS_MINUS = re.compile(r"±|\+/?-")


def read_point(problem: Problem, words: Sequence[str]) -> Point:
    """The parameters that the words name. A number may lie outside its range, but a choice must be on offer."""
    return _point(problem, _by_name(words, problem.space.parameters))


def read_result(problem: Problem, words: Sequence[str], sem: str | None = None, failure: str | None = None) -> Result:
    """What `tell` was given. Words without a name are the objectives, if there is only one."""
    objectives = problem.objectives
    if len(objectives) > 1 and (sem is not None or any("=" not in word for word in words)):
        example = " ".join(f"{name}=VALUE" for name in objectives)
        raise InputError(f"With several objectives, name each value: {example}. An error goes in NAME.sem=E.")
    named = [word if "=" in word else f"{objectives[0]}={word}" for word in words]
    if sem is not None:
        named.append(f"{objectives[0]}{SEM}={sem}")
    texts = _by_name(named, [*_result_names(problem), STATUS])
    status = texts.pop(STATUS, Status.OK if failure is None else Status.FAILED)
    allowed = sorted(FINISHED if failure is None else FINISHED - {Status.OK})
    if status not in allowed:
        raise BadCell(STATUS, status, f"is none of {', '.join(allowed)}")
    return _result(problem, texts, Status(status), failure or "")


def read_trial(problem: Problem, words: Sequence[str], queue: bool) -> Trial:
    """What `add` was given: a point with its result, or one to queue. It has no id yet."""
    space = problem.space
    texts = _by_name(words, [*space.parameters, *_result_names(problem)])
    given = _point(problem, {name: text for name, text in texts.items() if name in space.parameters})
    results = {name: text for name, text in texts.items() if name not in given}
    point = space.complete(given)
    if inactive := [name for name in given if name not in point]:
        raise InputError(f"{listing(inactive)} is not active with these values (see its `when`). Leave it out.")
    guessed = [p.name for p in space.searched if p.name in point and p.name not in given and p.default is None]
    if guessed and not queue:
        raise InputError(f"No value for {listing(guessed)}. A known result needs each parameter that has no default.")
    if fault := why_outside(problem, point):
        raise InputError(f"{fault}. Correct the value, or the config.")
    if queue:
        if results:
            raise InputError(f"--queue takes a point without a result. Leave out {listing(list(results))}, or --queue.")
        return Trial(0, Status.QUEUED, point, origin=Origin.QUEUED)
    result = _result(problem, results)
    return Trial(0, result.status, point, result.metrics, result.sems, result.seconds, note=result.note)


def result_words(result: Result) -> list[str]:
    """The arguments with which `tell` records this result."""
    values = {**result.metrics, **{name + SEM: error for name, error in result.sems.items()}}
    if result.seconds is not None:
        values[SECONDS_METRIC] = result.seconds
    words = [f"{name}={format_number(value)}" for name, value in values.items()]
    if result.status in (Status.TIMEOUT, Status.STOPPED):
        words.append(f"{STATUS}={result.status}")
    return words if result.status == Status.OK else [*words, f"--failed={result.note or result.status}"]


def why_outside(problem: Problem, point: Point) -> str | None:
    """What keeps a whole point from being run, if anything."""
    for name, value in point.items():
        if not (parameter := problem.space.parameters[name]).contains(value):
            return f"{name} is {quoted(value)}, but the config gives it {offered(parameter)}"
    return next(
        (f"The point breaks the constraint `{constraint.text}`" for constraint in problem.violated(point)), None
    )


def as_result(problem: Problem, values: Mapping[str, float], status: Status = Status.OK, note: str = "") -> Result:
    """From numbers by column. A NaN where a value is needed makes a failed trial."""
    finite = {name: value for name, value in values.items() if not math.isnan(value)}
    lacking = [name for name in problem.needed_metrics if name in values and name not in finite]
    if lacking and status == Status.OK:
        status, note = Status.FAILED, note or f"{lacking[0]} is not a finite number"
    names = [name for name in problem.measures if name in finite]
    metrics = {name: finite[name] for name in names if name != SECONDS_METRIC}
    sems = {name: finite[name + SEM] for name in names if name + SEM in finite}
    return Result(status, metrics, sems, finite.get(SECONDS_METRIC), note)


def read_measures(problem: Problem, notation: Notation, texts: Mapping[str, str]) -> dict[str, float]:
    """Numbers by column; the error after a `±` goes under NAME.sem. Raises BadCell."""
    names = problem.measures
    numbers: dict[str, float] = {}
    units: dict[str, Unit] = {}
    for column, text in texts.items():
        value, *errors = (part.strip() for part in _PLUS_MINUS.split(text, maxsplit=1))
        try:
            numbers[column] = notation.metric(value)
            unit = notation.unit(value)
            if errors:
                if column not in names or notation.unit(errors[0]) != unit:
                    raise ValueError("needs the same unit on both sides of the ±")
                numbers[column + SEM] = notation.metric(errors[0])
            if numbers.get(column + SEM, 0) < 0 or (numbers[column] < 0 and column not in names[:-1]):
                raise ValueError("cannot be negative")
        except ValueError as fault:
            raise BadCell(column, text, fault) from None
        if unit and column in names[:-1]:
            units[column] = unit
    if units and (complaint := mismatch(problem, units)):
        raise InputError(complaint)
    return numbers


def _result_names(problem: Problem) -> list[str]:
    return [column for name in problem.measures for column in (name, name + SEM)]


def _by_name(words: Sequence[str], names: Collection[str]) -> dict[str, str]:
    by_lower_case = {name.lower(): name for name in names}
    texts: dict[str, str] = {}
    for word in words:
        typed, equals, text = word.partition("=")
        if not equals:
            raise InputError(f"{quoted(word)} has no name. Write NAME=VALUE, without spaces around the =.")
        name = typed if typed in names else by_lower_case.get(typed.lower())
        if name is None:
            known = listing([name for name in names if not name.endswith(SEM)])
            raise InputError(
                f"Unknown name {quoted(typed)}.{did_you_mean(typed, names) or f' The config has {known}.'}"
            )
        if name in texts:
            raise InputError(f"{name} is given twice: {quoted(texts[name])} and {quoted(text)}. Give one value.")
        texts[name] = text
    return texts


def _point(problem: Problem, texts: Mapping[str, str]) -> Point:
    point = {}
    for name, text in texts.items():
        parameter = problem.space.parameters[name]
        try:
            point[name] = Notation().parameter(parameter, escape(text))
        except ValueError as fault:
            raise BadCell(name, text, fault) from None
        if isinstance(parameter, Choice) and not parameter.contains(point[name]):
            hint = did_you_mean(text, parameter.values)
            raise InputError(f"{name} is {quoted(text)}, but the config gives it {offered(parameter)}.{hint}")
    return point


def _result(problem: Problem, texts: Mapping[str, str], status: Status = Status.OK, note: str = "") -> Result:
    values = read_measures(problem, Notation(), texts)
    result = as_result(problem, values, status, note)
    if result.status == Status.OK and (missing := [name for name in problem.needed_metrics if name not in values]):
        example = " ".join(f"{name}=VALUE" for name in missing)
        raise InputError(f"No value for {listing(missing)}. Add {example}; nan stands for a trial that failed.")
    if loose := [name for name in values if name not in problem.measures and name.removesuffix(SEM) not in values]:
        raise InputError(f"{loose[0]} is the error of a value that was not given.")
    return result
