"""Which of the rows that are being added the ledger already has."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence

from bayesopt_cli.core.problem import Problem
from bayesopt_cli.core.quantities import format_number, parse_number
from bayesopt_cli.core.trial import PENDING, Origin, Status, Trial

DIGITS_THAT_COUNT = 12  # a spreadsheet may have cut the rest, on either side


def not_yet_in(
    problem: Problem, trials: Iterable[Trial], superseded: Mapping[int, list[Trial]], rows: Sequence[Trial], again: bool
) -> list[Trial]:
    """Equal rows are counted, so that replicates stay. A corrected trial also stands for its `superseded` versions.

    With `again`, a row is new even if its like was removed or, for one to queue, has been run since.
    """
    present = Counter(_identities(problem, trials, superseded, again))
    new = []
    for row in rows:
        identity = _identity(problem, row, row.status == Status.QUEUED)
        present[identity] -= 1
        if present[identity] < 0:
            new.append(row)
    return new


def with_asked(
    problem: Problem, trials: Iterable[Trial], rows: Iterable[Trial]
) -> Iterator[tuple[Trial, Trial | None]]:
    """Each row, with the asked trial that it answers: the first result at such a trial's point does."""
    asked = {_identity(problem, trial, queued=True): trial for trial in trials if trial.status == Status.ASKED}
    for row in rows:
        may_answer = asked and row.status not in PENDING
        yield row, asked.pop(_identity(problem, row, queued=True), None) if may_answer else None


def _identities(
    problem: Problem, trials: Iterable[Trial], superseded: Mapping[int, list[Trial]], again: bool
) -> Iterator[Hashable]:
    for trial in trials:
        if trial.status in PENDING or (trial.origin == Origin.QUEUED and not again):
            yield _identity(problem, trial, queued=True)
        if trial.status not in PENDING and not (again and trial.status == Status.REMOVED):
            yield from {_identity(problem, version, queued=False) for version in (trial, *superseded.get(trial.id, ()))}


def _identity(problem: Problem, trial: Trial, queued: bool) -> Hashable:
    values = [] if queued else [None if n is None else format_number(n) for n in map(trial.value, problem.objectives)]
    return tuple(map(_cut, (*problem.space.key(trial.point), *values)))


def _cut(text: str | None) -> str | None:
    number = parse_number(text) if text and "." in text and len(text) > DIGITS_THAT_COUNT else None
    return text if number is None else format_number(float(f"{number:.{DIGITS_THAT_COUNT}g}"))
